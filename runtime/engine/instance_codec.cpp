#include "runtime/engine/instance_codec.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <tuple>

#include "runtime/core/failure.hpp"
#include "runtime/engine/instance_layout.hpp"

namespace skald {
namespace {

constexpr std::size_t mostInline = 32;

// A part's key is its section, then the entry's key.
constexpr std::uint32_t callsSection = 0;
constexpr std::uint32_t markersSection = 1;
constexpr std::uint32_t deferredSection = 2;
constexpr std::uint32_t firstSlotSection = 3;

template <class Map>
bool spills(const Map& map) {
  return map.size() > mostInline;
}
bool spills(const Value& value) { return value.isCollection() && spills(value.entries()); }

std::string bytesOf(const auto&... items) {
  std::string bytes;
  Saver{bytes}(items...);
  return bytes;
}

// Numbers are spelled so that their bytes sort as they do, which makes a store add new entries at the end.
std::string partKey(std::uint32_t section, std::uint64_t number) {
  const auto length = static_cast<unsigned>(std::bit_width(number) + 7) / 8;
  std::string key = bytesOf(section, length + 1);
  for (unsigned left = length; left > 0; --left) key += static_cast<char>(number >> (8 * (left - 1)));
  return key;
}

std::string partKey(std::uint32_t section, const Value& key) {
  if (key.kind() == Kind::Int) return partKey(section, static_cast<std::uint64_t>(key.asInt()));
  return bytesOf(section, 0U, key);
}

template <class Key>
Key keyOfPart(std::string_view bytes) {
  ByteReader reader{bytes};
  std::ignore = reader.number();
  const std::uint64_t form = reader.numberUpTo(std::min(bytes.size(), sizeof(std::uint64_t) + 1));
  std::uint64_t number = 0;
  for (const char byte : bytes.substr(bytes.size() + 1 - std::max<std::uint64_t>(form, 1))) {
    number = number << 8U | static_cast<unsigned char>(byte);
  }
  if constexpr (std::is_same_v<Key, Value>) {
    return form == 0 ? reader.value() : Value::integer(static_cast<std::int64_t>(number));
  } else {
    return static_cast<Key>(number);
  }
}

bool sameBytes(const Value& left, const Value& right) { return left.identicalTo(right); }
bool sameBytes(const std::shared_ptr<const std::string>& left, const std::shared_ptr<const std::string>& right) {
  return left == right;
}
bool sameBytes(const auto& left, const auto& right) { return bytesOf(left) == bytesOf(right); }

template <class Key, class Mapped>
void diffParts(std::uint32_t section, const SharedMap<Key, Mapped>* stored, const SharedMap<Key, Mapped>* current,
               std::vector<Part>& parts) {
  static const SharedMap<Key, Mapped> nothing;
  const auto& before = stored != nullptr && spills(*stored) ? *stored : nothing;
  const auto& after = current != nullptr && spills(*current) ? *current : nothing;
  if (before.sharesAllWith(after)) return;
  SharedMap<Key, Mapped>::diff(before, after, [&](const Key& key, const Mapped* was, const Mapped* is) {
    if constexpr (std::is_same_v<Key, Value>) {
      // `1.0` and `1.00` are one key, but two parts.
      const bool oneSpelling = key.kind() == Kind::Int || key.kind() == Kind::String;
      const Value* storedKey = was != nullptr && is != nullptr && !oneSpelling ? &before.firstFrom(key)->key : &key;
      if (!storedKey->identicalTo(key)) {
        parts.push_back({partKey(section, *storedKey)});
        was = nullptr;
      }
    }
    if (is == nullptr) {
      parts.push_back({partKey(section, key)});
    } else if (was == nullptr || !sameBytes(*was, *is)) {
      parts.push_back({partKey(section, key), bytesOf(*is)});
    }
  });
}

template <class Map>
void saveSection(Saver& body, std::uint32_t section, const Map& map, const Map* stored, std::vector<Part>& parts) {
  diffParts(section, stored, &map, parts);
  body(spills(map) ? 0 : map.size());
  if (spills(map)) return;
  for (const auto& [key, value] : map) body(key, value);
}

const Value::Entries* entriesOf(const Instance* instance, std::size_t slot) {
  if (instance == nullptr || slot >= instance->data.size() || !instance->data[slot].isCollection()) return nullptr;
  return &instance->data[slot].entries();
}

template <class Key, class Mapped>
void loadSection(Loader& body, SharedMap<Key, Mapped>& map) {
  std::size_t count = 0;
  for (body(count); count > 0; --count) {
    Key key{};
    Mapped value;
    body(key, value);
    map.set(std::move(key), std::move(value));
  }
}

template <class Key, class Mapped>
void loadPart(const Part& part, SharedMap<Key, Mapped>& map) {
  Mapped value;
  Loader{*part.body}(value);
  map.set(keyOfPart<Key>(part.key), std::move(value));
}

void loadParts(const std::vector<Part>& parts, Instance& instance, Markers::Log& markers) {
  std::vector<Value::Entries> collections(instance.data.size());
  for (const Part& part : parts) {
    std::uint32_t section = 0;
    Loader{part.key}(section);
    if (section == callsSection) {
      loadPart(part, instance.calls);
    } else if (section == markersSection) {
      loadPart(part, markers);
    } else if (section == deferredSection) {
      loadPart(part, instance.deferred);
    } else if (section - firstSlotSection < collections.size()) {
      loadPart(part, collections[section - firstSlotSection]);
    } else {
      throw CorruptBytes{"a part belongs to no field"};
    }
  }
  for (std::size_t slot = 0; slot < collections.size(); ++slot) {
    if (collections[slot].empty()) continue;
    if (!instance.data[slot].isCollection()) throw CorruptBytes{"a part belongs to a field that is no collection"};
    instance.data[slot] = Value::collection(instance.data[slot].kind(), std::move(collections[slot]));
  }
}

void saveInstance(Saver body, const Instance& instance, const Instance* stored, std::vector<Part>& parts) {
  body(instance, instance.data.size());
  for (const Value& value : instance.data) {
    if (spills(value)) {
      body(Value::collection(value.kind()));
    } else {
      body(value);
    }
  }
  const std::size_t slots = std::max(instance.data.size(), stored != nullptr ? stored->data.size() : 0);
  for (std::uint32_t slot = 0; slot < slots; ++slot) {
    diffParts(firstSlotSection + slot, entriesOf(stored, slot), entriesOf(&instance, slot), parts);
  }
  saveSection(body, callsSection, instance.calls, stored != nullptr ? &stored->calls : nullptr, parts);
  saveSection(body, markersSection, instance.markers.log(), stored != nullptr ? &stored->markers.log() : nullptr,
              parts);
  saveSection(body, deferredSection, instance.deferred, stored != nullptr ? &stored->deferred : nullptr, parts);
}

/// Catches an instance that is read with another program than the one that wrote it.
bool fitsVersions(const Instance& instance, const Versions& versions) {
  if (instance.run == 0) return instance.calls.empty();
  const Program* program = versions.find(instance.version);
  if (program == nullptr || instance.data.size() != program->slots.size() ||
      !program->states.contains(instance.state)) {
    return false;
  }
  for (const auto& [number, call] : instance.calls) {
    const Program* maker = versions.find(call.version);
    if (maker == nullptr || !maker->messages.contains(call.command)) return false;
  }
  return std::ranges::all_of(instance.active,
                             [&](const ActiveState& frame) { return program->states.contains(frame.state); });
}

}  // namespace

bool hasBegun(const InstanceRow& row, TraceId trace) {
  std::uint64_t seed = 0;  // a body starts with it
  try {
    Loader{row.body}(seed);
  } catch (const CorruptBytes&) {
    return false;
  }
  return isTraceOf(row.serial, seed, trace);
}

bool hasParts(const Instance& instance) {
  return spills(instance.calls) || spills(instance.markers.log()) || spills(instance.deferred) ||
         std::ranges::any_of(instance.data, [](const Value& value) { return spills(value); });
}

std::string encodeInstance(const Instance& instance, const Instance* stored, std::vector<Part>& parts) {
  std::string bytes;
  saveInstance(Saver{bytes}, instance, stored, parts);
  return bytes;
}

Result<Instance> decodeInstance(const StoredInstance& stored, const Versions& versions) {
  const InstanceRow& row = stored.row;
  const auto unreadable = [&](std::string_view why) {
    return Problem{"unreadable_instance",
                   fmt::format("the stored {} {} cannot be read: {}", row.address.saga, row.address.key, why)};
  };
  Instance instance{.serial = row.serial,
                    .version = row.version,
                    .revision = row.revision,
                    .startedAt = row.startedAt,
                    .updatedAt = row.updatedAt};
  try {
    Loader body{row.body};
    body(instance, instance.data);
    loadSection(body, instance.calls);
    Markers::Log markers;
    loadSection(body, markers);
    loadSection(body, instance.deferred);
    if (!body.atEnd()) return unreadable("its body has bytes left over");
    loadParts(stored.parts, instance, markers);
    instance.markers = Markers{std::move(markers)};
  } catch (const CorruptBytes& corruption) {
    return unreadable(corruption.what());
  } catch (const Failure& failure) {
    return unreadable(failure.what());
  }
  if (!fitsVersions(instance, versions)) return unreadable(fmt::format("it does not fit version {}", row.version));
  instance.restoreAlarms();
  return instance;
}

}  // namespace skald
