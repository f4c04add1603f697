#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/limits.hpp"
#include "runtime/engine/warming.hpp"
#include "runtime/server/api/answers.hpp"
#include "runtime/server/api/bodies.hpp"
#include "runtime/server/api/cloud_events.hpp"
#include "runtime/server/api/routes.hpp"
#include "runtime/server/api/shapes.hpp"

namespace skald::server {
namespace {

constexpr Duration usualTimeout = std::chrono::seconds{30};
constexpr Duration longestTimeout = std::chrono::hours{1};

/// Submits items in order and gathers their receipts, in which a refusal is a rejection. If the store fails for any
/// of them the whole is a problem, as nobody knows whether that one was stored.
class Submission {
 public:
  static void start(const Routed& routed, std::vector<Incoming> items, Wait wait, Callback<std::vector<Receipt>> done) {
    EngineHost& host = routed.host;
    const auto self = std::make_shared<Submission>(host, items.size(), std::move(done));
    const std::optional<Problem> overload = host.engine().overload();
    const auto isAnswer = [](const Incoming& item) { return item.problem || !item.message->replyTo.empty(); };
    const Stream stream = std::ranges::all_of(items, isAnswer) ? Stream::Results : host.engine().newStream();
    for (std::size_t index = 0; index < items.size(); ++index) {
      Message& message = *items[index].message;
      self->receipts_[index].id = message.id.empty() ? message.replyTo : message.id;
      if (!items[index].problem) items[index].problem = routed.caller.sign(message, *host.engine().catalog());
      if (!items[index].problem && message.replyTo.empty()) items[index].problem = overload;
      if (!items[index].sendersId.empty()) self->receipts_[index].id = std::move(items[index].sendersId);
      if (items[index].problem) {
        self->note(index, std::move(*items[index].problem));
        continue;
      }
      host.engine().admit(
          std::move(items[index].message), wait,
          [self, index](Result<Receipt>&& result) { self->note(index, std::move(result)); }, Misfit::Quarantine,
          stream);
    }
    self->countDown();
  }

  Submission(EngineHost& host, std::size_t count, Callback<std::vector<Receipt>> done)
      : counters_{host.monitor().counters()}, receipts_(count), awaited_{count + 1}, done_{std::move(done)} {}

 private:
  void note(std::size_t index, Result<Receipt>&& result) {
    Receipt& receipt = receipts_[index];
    if (result) {
      counters_.count(result->outcome);
      if (!receipt.id.empty()) result->id = std::move(receipt.id);
      receipt = std::move(*result);
    } else {
      if (result.problem().code == "store_unavailable") outage_ = result.problem();
      receipt = refusalReceipt(std::move(receipt.id), result.problem());
    }
    countDown();
  }

  void countDown() {
    if (--awaited_ > 0) return;
    outage_ ? done_(*outage_) : done_(std::move(receipts_));
  }

  Counters& counters_;
  std::vector<Receipt> receipts_;
  std::size_t awaited_;
  std::optional<Problem> outage_;
  Callback<std::vector<Receipt>> done_;
};

Wait waitOf(const Routed& routed) {
  static const std::vector<std::string_view> parameters{"wait", "timeout"};
  routed.allowParameters(parameters);
  const std::string what = foldName(routed.target.parameter("wait"));
  if (what.empty()) return {};
  if (what != "final" && what != "reply") throw Refused{{"invalid_query", "`wait` must be `final` or `reply`"}};
  const std::string timeout = routed.target.parameter("timeout");
  return {what == "final" ? Wait::For::Final : Wait::For::Reply,
          timeout.empty() ? usualTimeout : std::min(durationOf("timeout", timeout, "invalid_query"), longestTimeout)};
}

void fillFromHeaders(const Request& request, MessagesBody& body) {
  const bool isTraced =
      TraceParent::parse(request.traceparent).has_value() && request.traceparent.size() <= limits::keyBytes;
  for (std::size_t index = 0; index < body.items.size(); ++index) {
    Message& message = *body.items[index].message;
    if (isTraced && !TraceParent::parse(message.traceparent)) {
      message.traceparent = request.traceparent;
      message.tracestate = usableTraceState(request.tracestate);
    }
    if (!message.id.empty() || request.idempotencyKey.empty()) continue;
    message.id = body.isBatch ? fmt::format("{}#{}", request.idempotencyKey, index) : request.idempotencyKey;
  }
}

Response batchResponse(const std::vector<Receipt>& receipts) {
  const auto wasShed = [](const Receipt& receipt) { return receipt.error && receipt.error->code == "overloaded"; };
  if (!receipts.empty() && std::ranges::all_of(receipts, wasShed)) return problemResponse(*receipts.front().error);
  return jsonResponse([&](JsonWriter& json) { json.list(receipts, writeReceipt); });
}

void submitOne(const Routed& routed, Incoming&& incoming, Wait wait) {
  if (incoming.problem) throw Refused{*incoming.problem};
  if (const auto objection = routed.caller.sign(*incoming.message, *routed.host.engine().catalog()))
    throw Refused{*objection};
  incoming.message->ifRevision = expectedRevision(routed.request);
  const bool isAnswer = !incoming.message->replyTo.empty();
  if (const auto overload = isAnswer ? std::nullopt : routed.host.engine().overload()) throw Refused{*overload};
  const Stream stream = isAnswer ? Stream::Results : routed.host.engine().newStream();
  routed.host.engine().admit(std::move(incoming.message), wait,
                             answering<Receipt>(routed.exchange,
                                                [&counters = routed.host.monitor().counters(),
                                                 id = std::move(incoming.sendersId)](const Receipt& receipt) {
                                                  counters.count(receipt.outcome);
                                                  if (id.empty()) return receiptResponse(receipt);
                                                  Receipt renamed = receipt;
                                                  renamed.id = id;
                                                  return receiptResponse(renamed);
                                                }),
                             Misfit::Refuse, stream);
}

/// Refuses an unknown service before any result is recorded, and spells the others as the sagas do.
void resolveServices(const Catalog& catalog, std::vector<std::string>& services) {
  const std::vector<std::string>& known = catalog.services();
  for (std::string& service : services) {
    if (std::ranges::find(known, service) != known.end()) continue;
    const auto found = std::ranges::find(known, foldName(service), foldName);
    if (found == known.end()) {
      throw Refused{{"unknown_service", fmt::format("`services` names `{}`, but the hosted sagas call only: {}",
                                                    service, fmt::join(known, ", "))}};
    }
    service = *found;
  }
}

void refuseIfAllPushed(const Engine& engine, const std::vector<std::string>& services) {
  const auto isPushed = [&](const std::string& service) { return engine.limitsOf(service).pushed; };
  if (services.empty() || !std::ranges::all_of(services, isPushed)) return;
  throw Refused{{"webhook_service",
                 fmt::format("the commands of `{}` go to its webhook, so workers cannot take them", services.front())}};
}

/// What is known of a worker's answer before it has work.
struct Handover {
  std::vector<Receipt> results;
  std::optional<std::vector<std::string>> expired;

  Response operator()(const std::vector<Work>& work) const {
    constexpr std::size_t usualResultBytes = 72;
    constexpr std::size_t usualWorkBytes = 512;
    for (const Receipt& result : results) prefetchBytes(result.id.data(), result.id.size());
    const auto write = [&](JsonWriter& json) {
      json.object([&] {
        json.name("results").list(results, writeWorkResult);
        json.name("work").array([&] {
          for (std::size_t index = 0; index < work.size(); ++index) {
            warmAhead(work, index, [](const Work& next, std::size_t depth) { warm(*next.command, depth); });
            writeWork(json, work[index]);
          }
        });
        if (expired) json.name("expired").list(*expired, [](JsonWriter& out, const std::string& id) { out.value(id); });
      });
    };
    return jsonResponse(write, 200, results.size() * usualResultBytes + work.size() * usualWorkBytes);
  }
};

void pollForWork(Engine& engine, Exchange& exchange, const WorkRequest& request, Handover handover) {
  if (request.services.empty() || request.max == 0 || exchange.hasHungUp()) return exchange.respond(handover({}));
  const Engine::Poll poll = engine.requestWork(request, answering<std::vector<Work>>(exchange, std::move(handover)));
  exchange.onHangUp([&engine, poll] { engine.cancel(poll); });
}

}  // namespace

void postMessages(const Routed& routed) {
  const Wait wait = waitOf(routed);
  const std::string& type = routed.request.contentType;
  const bool declaredAsLines = type.find("ndjson") != std::string::npos || type.find("jsonl") != std::string::npos;
  auto events = readCloudEvents(type, routed.request.cloudEvent, routed.request.body);
  MessagesBody body = events ? std::move(*events) : readMessages(routed.request.body, declaredAsLines);
  fillFromHeaders(routed.request, body);
  if (!body.isBatch) return submitOne(routed, std::move(body.items.front()), wait);
  if (expectedRevision(routed.request))
    throw Refused{{"invalid_request", "`If-Match` is for one message, not a batch"}};
  Submission::start(routed, std::move(body.items), wait,
                    answering<std::vector<Receipt>>(routed.exchange, batchResponse));
}

void postWork(const Routed& routed) {
  Engine& engine = routed.host.engine();
  WorkBody body = readWork(routed.request.body);
  resolveServices(*engine.catalog(), body.request.services);
  for (const std::string& service : body.request.services) {
    if (const auto objection = routed.caller.objectionToServing(service)) throw Refused{*objection};
  }
  refuseIfAllPushed(engine, body.request.services);

  // Leases are extended before the results end them, and the poll waits for both.
  struct Pending {
    Handover handover;
    std::optional<Problem> problem;
    int awaited = 1;
  };
  const auto pending = std::make_shared<Pending>();
  const auto countDown = [&engine, &exchange = routed.exchange, request = body.request, pending] {
    if (--pending->awaited > 0) return;
    if (pending->problem) return exchange.respond(problemResponse(*pending->problem));
    pollForWork(engine, exchange, request, std::move(pending->handover));
  };
  const auto keeping = [&](auto member) {
    return [pending, countDown, member](auto result) {
      if (result) pending->handover.*member = std::move(*result);
      if (!result) pending->problem = result.problem();
      countDown();
    };
  };
  if (!body.extend.empty()) {
    ++pending->awaited;
    engine.extendAll(std::move(body.extend), body.request.lease, routed.caller.authority.get(),
                     keeping(&Handover::expired));
  }
  Submission::start(routed, std::move(body.results), {Wait::For::Outcome}, keeping(&Handover::results));
}

}  // namespace skald::server
