#include "runtime/engine/lookups.hpp"
#include "runtime/server/api/answers.hpp"
#include "runtime/server/api/dashboard.hpp"
#include "runtime/server/api/shapes.hpp"

namespace skald::server {
namespace {

/// Calls `then` with the instance that the path names, or answers with the problem.
void withInstance(const Routed& routed, auto then) {
  routed.host.engine().inspect({routed.arguments.at(0), routed.arguments.at(1)},
                               [&exchange = routed.exchange, then = std::move(then)](const Result<InstanceView>& view) {
                                 view ? then(*view) : exchange.respond(problemResponse(view.problem()));
                               });
}

Response parentResponse(const InstanceRow* parent) {
  return jsonResponse([&](JsonWriter& json) {
    json.object(
        [&] { parent != nullptr ? writeInstanceRow(json.name("parent"), *parent) : json.name("parent").raw("null"); });
  });
}

/// Any sender can make up an id that names a serial, so the instance with that serial must own to it.
bool hasStarted(const Instance& parent, const Instance& child) {
  const std::optional<Sender> starter = starterOf(child);
  return starter && parent.idOf(starter->number).text() == child.startId;
}

void answerWithParent(EngineHost& host, Exchange& exchange, const Instance& child, const InstanceRow& row) {
  host.engine().inspect(row.address, [&exchange, child = child, row](const Result<InstanceView>& view) {
    exchange.respond(parentResponse(view && hasStarted(view->instance, child) ? &row : nullptr));
  });
}

void answerWithChildren(Engine& engine, Exchange& exchange, const Instance& parent, const Page<InstanceRow>& claimed) {
  const auto page = std::make_shared<Page<InstanceRow>>(claimed);
  const auto countDown = [&exchange, page, awaited = std::make_shared<std::size_t>(claimed.items.size() + 1)] {
    if (--*awaited == 0) exchange.respond(pageResponse(*page, writeInstanceRow));
  };
  for (const InstanceRow& row : claimed.items) {
    engine.inspect(row.address,
                   [parent = parent, page, countDown, serial = row.serial](const Result<InstanceView>& view) {
                     if (!view || !hasStarted(parent, view->instance)) {
                       std::erase_if(page->items, [&](const InstanceRow& each) { return each.serial == serial; });
                     }
                     countDown();
                   });
  }
  countDown();
}

}  // namespace

void getParent(const Routed& routed) {
  routed.allowParameters({});
  withInstance(routed, [&host = routed.host, &exchange = routed.exchange](const InstanceView& view) {
    const std::optional<Sender> starter = starterOf(view.instance);
    if (!starter) return exchange.respond(parentResponse(nullptr));
    host.store().load(
        {.serials = {starter->serial}}, [&host, &exchange, child = view.instance](const Result<Loaded>& loaded) {
          if (!loaded) return exchange.respond(problemResponse(loaded.problem()));
          const std::optional<StoredInstance>& stored = loaded->bySerial.at(0);
          stored ? answerWithParent(host, exchange, child, stored->row) : exchange.respond(parentResponse(nullptr));
        });
  });
}

void listChildren(const Routed& routed) {
  withInstance(
      routed, [&host = routed.host, &exchange = routed.exchange, page = routed.page()](const InstanceView& view) {
        host.store().instances({.indexed = childrenOf(view.instance)}, page,
                               [&host, &exchange, parent = view.instance](const Result<Page<InstanceRow>>& claimed) {
                                 claimed ? answerWithChildren(host.engine(), exchange, parent, *claimed)
                                         : exchange.respond(problemResponse(claimed.problem()));
                               });
      });
}

}  // namespace skald::server
