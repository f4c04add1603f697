#include "runtime/embed/service.hpp"

#include <algorithm>
#include <atomic>

namespace skald::embed {
namespace {

constexpr Duration leaseLength = std::chrono::seconds{30};
constexpr Duration betweenRenewals = leaseLength / 3;
// Quick handlers are given this many calls ahead. Slow ones get no more than they can begin, so that a call that is
// abandoned meanwhile is never delivered.
constexpr std::size_t callsAhead = 1024;

}  // namespace

CallError errorOf(const std::exception_ptr& cause) {
  try {
    if (cause) std::rethrow_exception(cause);
    return {"the handler failed", true};
  } catch (const Permanent& error) {
    return {error.what(), false};
  } catch (const std::exception& error) {
    return {error.what(), true};
  } catch (...) {
    return {"the handler threw something that is no std::exception", true};
  }
}

/// It may outlive its service, which only tasks on the engine's thread touch: none runs once the ground is closed.
class Service::Delivery final : public detail::OpenCall {
 public:
  Delivery(Service& service, const MessagePointer& command)
      : OpenCall{Call{command}}, ground_{service.ground_}, service_{&service}, command_{command} {}
  Delivery(const Delivery&) = delete;
  Delivery& operator=(const Delivery&) = delete;
  ~Delivery() override {
    if (!answered_) finish({}, CallError{"the handler dropped the call without an answer", true});
  }

  void answer(Result<JsonMessage> reply) override {
    if (!reply) return finish({}, CallError{"the handler's reply is invalid: " + reply.problem().message, false});
    finish(std::move(*reply), std::nullopt);
  }
  void fail(const std::exception_ptr& cause) override { finish({}, errorOf(cause)); }
  boost::asio::io_context& coroutineContext() override { return ground_->coroutineContext(); }

 private:
  void finish(JsonMessage reply, std::optional<CallError> error) {
    if (answered_.exchange(true)) return;
    ground_->post(
        [service = service_, command = command_, reply = std::move(reply), error = std::move(error)]() mutable {
          --service->unanswered_;
          service->handIn(command, std::move(reply), std::move(error));
          service->poll();
        });
  }

  GroundPointer ground_;
  Service* service_;
  MessagePointer command_;
  std::atomic<bool> answered_ = false;
};

Service::Service(GroundPointer ground, std::string name, CommandHandlers handlers, std::size_t concurrency)
    : ground_{std::move(ground)},
      name_{std::move(name)},
      concurrency_{concurrency},
      lane_{std::make_shared<Lane>(ground_, concurrency)} {
  addHandlers(std::move(handlers));
}

void Service::addHandlers(CommandHandlers more) {
  handlers_.merge(more);
  answersLater_ = std::ranges::any_of(handlers_, [](const auto& entry) { return entry.second.answersLater; });
}

void Service::poll() {
  if (polling_ || closed_) return;
  const std::size_t most = !answersLater_ && lane_->isQuick() ? std::max(callsAhead, concurrency_) : concurrency_;
  if (unanswered_ >= most) return;
  polling_ = true;
  ground_->engine().requestWork({{name_}, most - unanswered_, longestWait, leaseLength},
                                [this](Result<std::vector<Work>> work) {
                                  polling_ = false;
                                  if (!work) return ground_->warn(work.problem().message);
                                  if (!closed_) take(std::move(*work));
                                });
}

void Service::close() {
  closed_ = true;
  lane_->close();
}

void Service::take(std::vector<Work> work) {
  std::vector<Task> tasks;
  tasks.reserve(work.size());
  for (Work& one : work) {
    held_.insert(one.command.get());
    tasks.emplace_back([this, command = std::move(one.command)] { deliver(command); });
  }
  unanswered_ += tasks.size();
  lane_->push(tasks);
  keepLeasesAlive();
  poll();
}

/// Off the engine's thread.
void Service::deliver(const MessagePointer& command) {
  const std::shared_ptr<detail::OpenCall> delivery = std::make_shared<Delivery>(*this, command);
  try {
    const auto handler = handlers_.find(command->type);
    if (handler == handlers_.end()) throw std::runtime_error{"nothing in this process serves " + command->type};
    handler->second.run(delivery);
  } catch (...) {
    delivery->fail(std::current_exception());
  }
}

// If the store cannot take the answer, the lease runs out and the call is retried.
void Service::handIn(const MessagePointer& command, JsonMessage reply, std::optional<CallError> error) {
  const bool failed = error.has_value();
  Message answer{.type = std::move(reply.type),
                 .data = std::move(reply.data),
                 .replyTo = command->id,
                 .error = std::move(error),
                 .attempt = failed ? command->attempt : 0};
  auto taken = [this, command, failed](const Result<Receipt>& receipt) {
    if (!receipt && !failed && receipt.problem().code != "store_unavailable") {
      return handIn(command, {}, CallError{"the handler's reply was refused: " + receipt.problem().message, false});
    }
    held_.erase(held_.find(command.get()));
  };
  ground_->engine().submit(std::move(answer), {}, std::move(taken), Misfit::Refuse, Stream::Results);
}

void Service::keepLeasesAlive() {
  if (held_.empty() || closed_ || std::exchange(renewing_, true)) return;
  ground_->after(betweenRenewals, [this] {
    renewing_ = false;
    if (closed_) return;  // the lane has dropped some of the commands
    for (const Message* command : held_) ground_->engine().extend(command->id, leaseLength);
    keepLeasesAlive();
  });
}

}  // namespace skald::embed
