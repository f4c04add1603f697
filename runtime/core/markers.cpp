#include "runtime/core/markers.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <functional>
#include <mutex>
#include <tuple>

#include "runtime/core/archive.hpp"

namespace skald {

// The order of these lists is the stored format.
void members(auto& archive, Is<Response> auto& response) { archive(response.type, response.data, response.error); }
void members(auto& archive, Is<Marker> auto& marker) {
  archive(marker.outcome, marker.state, marker.status, marker.revision, marker.run, marker.undone, marker.error,
          marker.response, marker.holders);
}

/// Where an id may be in the log. Copies of the markers share one index and only ever add to it, so nothing is copied
/// or rolled back, and each checks what it is told against its own log.
class Markers::Index {
 public:
  void add(std::string_view id, std::uint64_t position) {
    const std::lock_guard lock{mutex_};
    std::size_t hash = hashOf(id);
    while (positions_.try_emplace(hash, position).first->second != position) ++hash;
  }

  [[nodiscard]] const Log::Entry* find(std::string_view id, const Log& log) const {
    const std::lock_guard lock{mutex_};
    for (std::size_t hash = hashOf(id);; ++hash) {
      const auto found = positions_.find(hash);
      if (found == positions_.end()) return nullptr;
      const Log::Entry* entry = log.firstFrom(found->second);
      if (entry != nullptr && idIn(*entry) == id) return entry;
    }
  }

 private:
  static std::size_t hashOf(std::string_view id) { return std::hash<std::string_view>{}(id); }

  mutable std::mutex mutex_;
  boost::unordered_flat_map<std::size_t, std::uint64_t> positions_;  // a hash that is taken goes on to the next
};

Markers::Markers(Log stored) : log_{std::move(stored)} {
  for (const Log::Entry& entry : log_) std::ignore = markerIn(entry);  // so that no step meets damage
  indexIfLong();
}

std::string_view Markers::idIn(const Log::Entry& entry) { return ByteReader{*entry.value}.text(); }

Marker Markers::markerIn(const Log::Entry& entry) {
  const std::string_view id = idIn(entry);
  Marker marker;
  Loader{{id.data() + id.size(), entry.value->data() + entry.value->size()}}(marker);
  return marker;
}

std::optional<Marker> Markers::find(std::string_view id) const {
  const Log::Entry* entry = entryOf(id);
  return entry != nullptr ? std::optional{markerIn(*entry)} : std::nullopt;
}

void Markers::erase(std::string_view id) {
  if (const Log::Entry* entry = entryOf(id)) log_.erase(std::uint64_t{entry->key});
}

const Markers::Log::Entry* Markers::entryOf(std::string_view id) const {
  if (index_) return index_->find(id, log_);
  for (const Log::Entry& entry : log_) {
    if (idIn(entry) == id) return &entry;
  }
  return nullptr;
}

void Markers::put(const Log::Entry* known, std::string_view id, const Marker& marker) {
  auto bytes = std::make_shared<std::string>();
  Saver{*bytes}(id, marker);
  if (known != nullptr) return log_.set(known->key, std::move(bytes));
  const std::uint64_t position = log_.empty() ? 0 : log_.last().key + 1;
  log_.set(position, std::move(bytes));
  index_ ? index_->add(id, position) : indexIfLong();
}

void Markers::indexIfLong() {
  constexpr std::size_t mostScanned = 24;
  if (log_.size() <= mostScanned) return;
  index_ = std::make_shared<Index>();
  for (const Log::Entry& entry : log_) index_->add(idIn(entry), entry.key);
}

}  // namespace skald
