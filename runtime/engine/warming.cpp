#include "runtime/engine/warming.hpp"

#include <algorithm>
#include <span>

#include "runtime/core/prefetch.hpp"

namespace skald {
namespace {

constexpr std::size_t mostWarmed = 8;     // of any list, so that a large one costs no more
constexpr std::size_t sharedCounts = 16;  // `make_shared` puts these bytes before the object

template <class T>
std::span<const T> firstOf(std::span<const T> items) {
  return items.first(std::min(items.size(), mostWarmed));
}
template <class T>
std::span<const T> firstOf(const std::vector<T>& items) {
  return firstOf(std::span{items});
}
template <class Key, class Mapped>
auto firstOf(const SharedMap<Key, Mapped>& map) {
  return map.empty() ? decltype(map.runFrom(0)){} : firstOf(map.runFrom(0));
}

template <class T>
void prefetchItems(const std::vector<T>& items) {
  prefetchBytes(items.data(), firstOf(items).size_bytes());
}
template <class T>
void prefetchShared(const T* object) {
  if (object != nullptr) prefetchBytes(reinterpret_cast<const char*>(object) - sharedCounts, sharedCounts + sizeof(T));
}
void prefetchText(const std::string& text) { prefetchBytes(text.data(), std::min<std::size_t>(text.size(), 256)); }

}  // namespace

void warm(const Row& row, std::size_t depth) {
  const Instance& instance = row.instance;
  if (depth == 0) {
    prefetchShared(&row);
  } else if (depth == 1) {
    instance.calls.prefetch();
    instance.markers.log().prefetch();
    prefetchItems(instance.data);
    prefetchItems(row.index);
    prefetchItems(row.storedIndex);
    prefetchItems(row.audit);
    prefetchShared(instance.lineage.origin.get());
    prefetchText(instance.startId);
    prefetchText(row.address.key);
  } else if (depth == 2) {
    for (const Value& value : firstOf(instance.data)) value.prefetch();
    for (const auto& marker : firstOf(instance.markers.log())) prefetchShared(marker.value.get());
    for (const auto& [number, call] : firstOf(instance.calls)) {
      call.request.prefetch();
      call.captures.prefetch();
    }
  } else if (depth == 3) {
    for (const auto& marker : firstOf(instance.markers.log())) prefetchText(*marker.value);
    for (const Value& value : firstOf(instance.data)) {
      if (value.isCollection()) value.entries().prefetch();
    }
  } else {
    for (const Value& value : firstOf(instance.data)) {
      if (!value.isCollection()) continue;
      for (const auto& entry : firstOf(value.entries())) value.itemIn(entry).prefetch();
    }
  }
}

void warm(const Message& message, std::size_t depth) {
  if (depth == 0) prefetchShared(&message);
  if (depth != 1) return;
  for (const std::string* text :
       {&message.id, &message.data, &message.causationId, &message.traceparent, &message.key}) {
    prefetchText(*text);
  }
}

void warm(const Unit& unit, std::size_t depth) {
  if (depth == 0) {
    prefetchBytes(&unit, sizeof unit);
  } else if (depth == 1) {
    prefetchItems(unit.instances);
    prefetchItems(unit.outbox);
  } else if (depth == 2) {
    for (const InstanceWrite& write : firstOf(unit.instances)) prefetchItems(write.audit);
    for (const OutboxRow& row : firstOf(unit.outbox)) prefetchShared(row.message.get());
  }
}

}  // namespace skald
