#include "runtime/engine/lookups.hpp"

#include <algorithm>

#include "runtime/core/value_text.hpp"

namespace skald {
namespace {

bool mayBeChild(const Program& program) {
  return std::ranges::any_of(program.starts, [&](const Item& start) {
    return std::ranges::any_of(start.messages,
                               [&](MessageId type) { return program.messages[type].kind == MessageKind::Command; });
  });
}

IndexKey familyKey(std::uint64_t parent) { return {"@child", "of", std::to_string(parent)}; }

}  // namespace

std::optional<Sender> starterOf(const Instance& instance) {
  const std::optional<Uuid> id = Uuid::parse(instance.startId);
  return id ? senderOf(*id) : std::nullopt;
}

IndexKey childrenOf(const Instance& parent) { return familyKey(parent.serial); }

bool hasLookups(const Versions& versions) {
  return std::ranges::any_of(versions.programs, [](const ProgramPointer& program) {
    return mayBeChild(*program) ||
           std::ranges::any_of(program->slots, [](const Slot& slot) { return slot.lookup != Lookup::None; });
  });
}

IndexKey indexKeyOf(const Program& program, SlotId slot, const Value& value) {
  return {program.saga, program.slots[slot].name, keyText(program, program.slots[slot].type, value)};
}

std::vector<IndexEntry> indexEntriesOf(const Versions& versions, const Instance& instance) {
  std::vector<IndexEntry> entries;
  if (instance.run == 0) return entries;
  const Program& program = *versions.find(instance.version);
  for (const Slot& slot : program.slots) {
    const SlotId id = program.slots.idOf(slot);
    const Value& value = instance.data[id.index];
    if (slot.lookup == Lookup::None || value.isNone()) continue;
    entries.push_back({indexKeyOf(program, id, value), isLive(instance.status()), slot.lookup == Lookup::Unique});
  }
  if (const auto starter = mayBeChild(program) && !instance.erased ? starterOf(instance) : std::nullopt) {
    entries.push_back({.key = familyKey(starter->serial), .live = false});
  }
  return entries;
}

bool isAwaited(const Versions& versions, std::string_view field) {
  return std::ranges::any_of(versions.programs, [&](const ProgramPointer& program) {
    return std::ranges::any_of(program->routes, [&](const Route& route) {
      return route.slot && route.missing == Missing::Defer && program->slots[*route.slot].name == field;
    });
  });
}

}  // namespace skald
