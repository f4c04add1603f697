#include <fmt/core.h>

#include <charconv>

#include "runtime/server/api/answers.hpp"
#include "runtime/server/api/bodies.hpp"
#include "runtime/server/api/bulk.hpp"
#include "runtime/server/api/routes.hpp"
#include "runtime/server/api/shapes.hpp"

namespace skald::server {
namespace {

/// With names and the key spelled as they are stored, where they are known.
DeadLetterFilter deadLetterFilterOf(const Engine& engine, const Target& target) {
  DeadLetterFilter filter{target.parameter("saga"), target.parameter("key"), target.parameter("type"),
                          target.parameter("code")};
  if (const Versions* saga = engine.catalog()->saga(filter.saga)) filter.saga = saga->current().saga;
  if (const Catalog::Topic* topic = engine.catalog()->topic(filter.type)) filter.type = topic->wireName;
  if (const Result<Address> address = engine.resolve({filter.saga, filter.key})) filter.key = address->key;
  return filter;
}

/// A letter that is refused again goes to the end of the list, so a cursor also holds when the first page was asked
/// for, and later letters are left alone.
PageSource<DeadLetter> lettersSoFar(Store& store, DeadLetterFilter filter) {
  return [&store, filter = std::move(filter)](PageRequest request, Callback<Page<DeadLetter>> done) mutable {
    std::int64_t began = systemTime().time_since_epoch().count();
    if (std::string& cursor = request.after; !cursor.empty()) {
      const auto [end, error] = std::from_chars(cursor.data(), cursor.data() + cursor.size(), began);
      if (error != std::errc{} || *end != '.')
        return done(Problem{"invalid_cursor", "`after` is not a cursor that this route gave"});
      cursor.erase(0, cursor.find('.') + 1);
    }
    filter.madeBy = Instant{Duration{began}};
    store.deadLetters(filter, std::move(request), [began, done = std::move(done)](Result<Page<DeadLetter>> page) {
      if (page && !page->next.empty()) page->next = fmt::format("{}.{}", began, page->next);
      done(std::move(page));
    });
  };
}

using LetterAction = void (*)(Engine&, const std::string& id, const Operator&, Callback<Receipt>);

void actOnLetters(const Routed& routed, LetterAction action) {
  const LetterOrder order = readLetterOrder(routed.request.body);
  if (order.data) throw Refused{{"invalid_request", "`data` is for the replay of one dead letter"}};
  checkReason(order.reason, !order.dryRun);
  Engine& engine = routed.host.engine();
  const auto act = [&engine, action, dryRun = order.dryRun, by = Operator{routed.caller.actor, order.reason}](
                       const DeadLetter& letter, Callback<Receipt> done) {
    dryRun ? done(Receipt{}) : action(engine, letter.id, by, std::move(done));
  };
  const auto name = [](JsonWriter& json, const DeadLetter& letter) {
    json.field("id", letter.id);
    json.name("saga").valueOrNull(letter.address.saga);
    json.name("key").valueOrNull(letter.address.key);
    json.name("type").valueOrNull(letter.message.type);
  };
  actOnPage<DeadLetter>(routed.exchange, lettersSoFar(routed.host.store(), deadLetterFilterOf(engine, routed.target)),
                        routed.page({"saga", "key", "type", "code"}), act, name);
}

}  // namespace

void listDeadLetters(const Routed& routed) {
  const auto source = [&store = routed.host.store(), filter = deadLetterFilterOf(routed.host.engine(), routed.target)](
                          PageRequest page, Callback<Page<DeadLetter>> done) {
    store.deadLetters(filter, std::move(page), std::move(done));
  };
  const auto render = [payloads = payloadsFor(routed.caller)](const Page<DeadLetter>& page) {
    return pageResponse(page,
                        [&](JsonWriter& json, const DeadLetter& letter) { writeDeadLetter(json, letter, payloads); });
  };
  firstPageWithItems<DeadLetter>(source, routed.orderedPage({"saga", "key", "type", "code"}),
                                 answering<Page<DeadLetter>>(routed.exchange, render));
}

void getDeadLetter(const Routed& routed) {
  const std::string& id = routed.arguments.at(0);
  const auto render = [id, payloads = payloadsFor(routed.caller)](const std::optional<DeadLetter>& letter) {
    if (!letter) return problemResponse({"not_found", fmt::format("there is no dead letter `{}`", id)});
    return jsonResponse([&](JsonWriter& json) { writeDeadLetter(json, *letter, payloads); });
  };
  routed.host.store().deadLetter(id, answering<std::optional<DeadLetter>>(routed.exchange, render));
}

void listDeadLetterGroups(const Routed& routed) {
  constexpr std::size_t mostGroups = 1000;
  routed.allowParameters({"saga", "key", "type", "code"});
  const auto render = [payloads = payloadsFor(routed.caller)](const std::vector<DeadLetterGroup>& groups) {
    return pageResponse(Page<DeadLetterGroup>{groups}, [&](JsonWriter& json, const DeadLetterGroup& group) {
      writeDeadLetterGroup(json, group, payloads);
    });
  };
  routed.host.store().deadLetterGroups(deadLetterFilterOf(routed.host.engine(), routed.target), mostGroups,
                                       answering<std::vector<DeadLetterGroup>>(routed.exchange, render));
}

void replayDeadLetter(const Routed& routed) {
  LetterOrder order = readLetterOrder(routed.request.body);
  if (order.dryRun) throw Refused{{"invalid_request", "`dryRun` is for a replay by filter"}};
  checkReason(order.reason, false);
  routed.host.engine().replay(routed.arguments.at(0), {routed.caller.actor, std::move(order.reason)},
                              std::move(order.data), answering<Receipt>(routed.exchange, receiptResponse));
}

void discardDeadLetter(const Routed& routed) {
  routed.allowParameters({"reason"});
  const Operator by{routed.caller.actor, routed.target.parameter("reason")};
  checkReason(by.reason, false);
  routed.host.engine().discard(routed.arguments.at(0), by, answering<std::monostate>(routed.exchange, noContent));
}

void replayDeadLetters(const Routed& routed) {
  actOnLetters(routed, [](Engine& engine, const std::string& id, const Operator& by, Callback<Receipt> done) {
    engine.replay(id, by, std::nullopt, std::move(done));
  });
}

void discardDeadLetters(const Routed& routed) {
  actOnLetters(routed, [](Engine& engine, const std::string& id, const Operator& by, Callback<Receipt> done) {
    engine.discard(id, by, [done = std::move(done)](const Result<>& result) {
      result ? done(Receipt{}) : done(result.problem());
    });
  });
}

}  // namespace skald::server
