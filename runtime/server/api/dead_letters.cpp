#include <fmt/core.h>

#include "runtime/server/api/answers.hpp"
#include "runtime/server/api/bodies.hpp"
#include "runtime/server/api/paging.hpp"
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

}  // namespace

void listDeadLetters(const Routed& routed) {
  const auto source = [&store = routed.host.store(), filter = deadLetterFilterOf(routed.host.engine(), routed.target)](
                          PageRequest page, Callback<Page<DeadLetter>> done) {
    store.deadLetters(filter, std::move(page), std::move(done));
  };
  const auto render = [](const Page<DeadLetter>& page) { return pageResponse(page, writeDeadLetter); };
  firstPageWithItems<DeadLetter>(source, routed.page({"saga", "key", "type", "code"}),
                                 answering<Page<DeadLetter>>(routed.exchange, render));
}

void getDeadLetter(const Routed& routed) {
  const std::string& id = routed.arguments.at(0);
  const auto render = [id](const std::optional<DeadLetter>& letter) {
    if (!letter) return problemResponse({"not_found", fmt::format("there is no dead letter `{}`", id)});
    return jsonResponse([&](JsonWriter& json) { writeDeadLetter(json, *letter); });
  };
  routed.host.store().deadLetter(id, answering<std::optional<DeadLetter>>(routed.exchange, render));
}

void replayDeadLetter(const Routed& routed) {
  routed.host.engine().replay(routed.arguments.at(0), routed.caller.actor, readReplay(routed.request.body),
                              answering<Receipt>(routed.exchange, receiptResponse));
}

void discardDeadLetter(const Routed& routed) {
  const auto render = [](std::monostate) { return Response{.status = 204}; };
  routed.host.engine().discard(routed.arguments.at(0), answering<std::monostate>(routed.exchange, render));
}

}  // namespace skald::server
