#include <fmt/core.h>

#include <set>

#include "runtime/core/migration/code_outline.hpp"
#include "runtime/server/api/answers.hpp"
#include "runtime/server/api/dashboard.hpp"

namespace skald::server {
namespace {

const Program& programIn(const Routed& routed) {
  routed.allowParameters({});
  const Versions& saga = *routed.host.engine().catalog()->needSaga(routed.arguments.at(0)).value();
  const std::uint32_t version = versionNumbered(routed.arguments.at(1));
  if (const Program* program = saga.find(version)) return *program;
  throw Refused{{"not_found", fmt::format("{} has no version {}", saga.current().saga, version)}};
}

/// A value of the type for a person to fill in. Collections are empty, so only records nest.
void writeBlank(JsonWriter& json, const Program& program, const Type& type, std::size_t& fieldsLeft) {
  if (type.optional || fieldsLeft == 0) return json.raw("null");
  --fieldsLeft;
  switch (type.kind) {
    case Kind::Bool: return json.value(false);
    case Kind::Int:
    case Kind::Decimal: return json.value(0);
    case Kind::String:
    case Kind::Uuid: return json.value(std::string_view{});
    case Kind::Timestamp: return json.value(std::chrono::floor<std::chrono::seconds>(systemTime()));
    case Kind::Duration: return json.raw(R"("1h")");
    case Kind::Enum: return json.valueOrNull(type.fields.empty() ? std::string_view{} : type.fields.front().wireName);
    case Kind::List:
    case Kind::Set: return json.raw("[]");
    case Kind::Map: return json.raw(servesAsJsonName(program.types[type.key]) ? "{}" : "[]");
    case Kind::Record:
      return json.object([&] {
        for (const Field& field : type.fields) {
          if (field.fallback && !field.fallback->isNone()) continue;
          writeBlank(json.anyName(field.wireName), program, program.types[field.type], fieldsLeft);
        }
      });
    default: return json.raw("null");
  }
}

void writeRoutedMessage(JsonWriter& json, const Program& program, const skald::Route& route) {
  const MessageType& message = program.messages[route.message];
  std::size_t fieldsLeft = 200;
  json.object([&] {
    json.field("type", message.wireName);
    json.field("foundBy", route.slot ? program.slots[*route.slot].name : program.keyName);
    writeBlank(json.name("blank"), program, program.types[message.shape], fieldsLeft);
  });
}

void writeWireNames(JsonWriter& json, const Program& program, const auto& messages) {
  json.list(messages, [&](JsonWriter& out, MessageId id) { out.value(program.messages[id].wireName); });
}

std::set<MessageId> messagesHandledBy(const std::vector<Item>& items) {
  std::set<MessageId> handled;
  for (const Item& item : items) {
    if (item.kind != ItemKind::Handle && item.kind != ItemKind::Join) continue;
    handled.insert(item.messages.begin(), item.messages.end());
  }
  return handled;
}

void writeStateDescription(JsonWriter& json, const Program& program, const State& state) {
  const StateId id = program.states.idOf(state);
  std::set<MessageId> handled;
  bool hasTimeout = false;
  for (const StateId outer : chainTo(program, id)) {
    handled.merge(messagesHandledBy(program.states[outer].items));
    for (const Timer& timer : program.states[outer].timers) hasTimeout = hasTimeout || timer.kind != TimerKind::Every;
  }
  std::set<MessageId> called;
  for (const SiteId site : outlineCode(program, bodiesOf(program, id)).calls) {
    called.insert(program.sites[site].command);
  }
  json.object([&] {
    json.field("name", state.name);
    json.name("parent").valueOrNull(state.parent == rootState ? std::string_view{} : program.states[state.parent].name);
    json.field("final", state.isFinal());
    json.field("hasTimeout", hasTimeout);
    writeWireNames(json.name("handles"), program, handled);
    writeWireNames(json.name("calls"), program, called);
  });
}

void writeDescription(JsonWriter& json, const Program& program) {
  json.object([&] {
    json.field("saga", program.saga);
    json.field("version", program.version);
    json.field("key", program.keyName);
    json.name("fields").list(program.slots, [&](JsonWriter& out, const Slot& slot) {
      out.object([&] {
        out.field("name", slot.name);
        out.field("type", program.types[slot.type].name);
        out.field("searchable", slot.lookup != Lookup::None);
      });
    });
    json.name("states").array([&] {
      for (const State& state : program.states) {
        if (program.states.idOf(state) != rootState) writeStateDescription(json, program, state);
      }
    });
    writeWireNames(json.name("starts"), program, messagesHandledBy(program.starts));
    json.name("messages").array([&] {
      for (const skald::Route& route : program.routes) {
        if (program.messages[route.message].kind != MessageKind::Reply) writeRoutedMessage(json, program, route);
      }
    });
  });
}

void answerWithDrawing(const Routed& routed, std::string Program::* drawing) {
  const Program& program = programIn(routed);
  if ((program.*drawing).empty()) {
    throw Refused{{"not_found",
                   fmt::format("{} is too large to be shown here; use `skald graph` and `skald table`", program.saga)}};
  }
  routed.exchange.respond({.body = program.*drawing});
}

}  // namespace

void getDescription(const Routed& routed) {
  routed.exchange.respond(jsonResponse([&](JsonWriter& json) { writeDescription(json, programIn(routed)); }));
}

void getGraph(const Routed& routed) { answerWithDrawing(routed, &Program::graph); }
void getTable(const Routed& routed) { answerWithDrawing(routed, &Program::table); }

}  // namespace skald::server
