#include "runtime/server/webhooks/service_courier.hpp"

#include <array>

#include "runtime/core/unicode.hpp"
#include "runtime/server/api/cloud_events.hpp"
#include "runtime/server/api/shapes.hpp"

namespace skald::server {
namespace {

constexpr Duration courierWait = std::chrono::hours{1};
// Every request ends in an answer, so a lease runs out only if the store could not take that.
constexpr Duration leaseMargin = std::chrono::minutes{1};

Message unusableReply(const std::string& why) { return {.error = CallError{"the reply cannot be used: " + why}}; }

Incoming readReplyIn(HttpAnswer& answer) {
  if (answer.cutShort) throw Refused{{"too_large", "it is larger than a message may be"}};
  if (auto events = readCloudEvents(answer.header("content-type"), answer.headers, answer.body)) {
    if (events->items.size() != 1) throw Refused{{"invalid_message", "it must be one CloudEvent"}};
    return std::move(events->items.front());
  }
  // What web frameworks send when a handler gives only a status.
  const std::string_view text = trimSpace(answer.body);
  if (text.empty() || text == "null" || (text.size() == 2 && lowerCase(text) == "ok")) return {};
  return readReply(answer.body);
}

Message replyIn(HttpAnswer& answer) {
  try {
    Incoming reply = readReplyIn(answer);
    return reply.problem ? unusableReply(reply.problem->message) : std::move(*reply.message);
  } catch (const Refused& refusal) {
    return unusableReply(refusal.problem.message);
  }
}

}  // namespace

void ServiceCourier::poll() {
  const std::size_t cap = engine_.limitsOf(service_).concurrency;
  if (stopped_ || posted_ >= cap || std::exchange(polling_, true)) return;
  const WorkRequest request{.services = {service_},
                            .max = cap - posted_,
                            .wait = courierWait,
                            .lease = receiver_.config().endpoint.timeout + leaseMargin,
                            .pushes = true};
  engine_.requestWork(request, [this](const Result<std::vector<Work>>& taken) {
    polling_ = false;
    if (stopped_) return;
    for (const Work& work : taken.value()) deliver(work);
    poll();
  });
}

void ServiceCourier::deliver(const Work& work) {
  ++posted_;
  receiver_.send(
      std::array{work.command.get()}, [&](JsonWriter& json) { writeWork(json, work); },
      [this, command = work.command](Delivered delivered) {
        --posted_;
        conclude(command, std::move(delivered));
        poll();
      });
}

void ServiceCourier::conclude(const MessagePointer& command, Delivered delivered) {
  if (auto* failed = std::get_if<FailedDelivery>(&delivered)) {
    if (failed->retryAfter > Duration{}) engine_.pauseService(service_, failed->retryAfter);
    if (failed->unreachable) engine_.noteUnreachable(*command);
    return handIn(command, {.error = std::move(failed->error)});
  }
  auto& answer = std::get<HttpAnswer>(delivered);
  if (answer.status == 202) return engine_.accept(*command, [](const Result<Receipt>& /*stored*/) {});
  handIn(command, replyIn(answer));
}

void ServiceCourier::handIn(const MessagePointer& command, Message answer) {
  answer.id.clear();
  answer.actor = service_;
  answer.replyTo = command->id;
  answer.attempt = command->attempt;
  const bool isFailure = answer.error.has_value();
  auto failIfRefused = [this, command, isFailure](const Result<Receipt>& receipt) {
    if (receipt || isFailure || receipt.problem().code == "store_unavailable") return;
    handIn(command, unusableReply(receipt.problem().message));
  };
  engine_.submit(std::move(answer), {}, std::move(failIfRefused), Misfit::Quarantine, Stream::Results);
}

}  // namespace skald::server
