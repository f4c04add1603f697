#include "tools/verify/search/usage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace skald::verify {

std::string Usage::fieldName(std::string_view record, std::string_view field) {
  if (record.ends_with('?')) record.remove_suffix(1);
  return fmt::format("{}.{}", record, field);
}

std::string Usage::slotName(std::string_view saga, std::string_view slot) { return fmt::format("{}:{}", saga, slot); }

Usage::Place Usage::fresh() {
  const auto place = static_cast<Place>(rows_.size());
  rows_.push_back({place});
  return place;
}

Usage::Place Usage::named(std::string_view name) {
  const auto found = names_.find(name);
  return found != names_.end() ? found->second : names_.emplace(name, fresh()).first->second;
}

Usage::Place Usage::rootOf(Place place) const {
  while (rows_[place].parent != place) place = rows_[place].parent;
  return place;
}

void Usage::join(Place one, Place other) {
  // The older place stays the root, which keeps the constants in source order.
  const Place kept = std::min(rootOf(one), rootOf(other));
  const Place merged = std::max(rootOf(one), rootOf(other));
  if (kept == merged) return;
  rows_[merged].parent = rows_[one].parent = rows_[other].parent = kept;
  Kinship& into = rows_[kept].kinship;
  const Kinship from = std::exchange(rows_[merged].kinship, {});
  into.roles |= from.roles;
  into.constants.insert(into.constants.end(), from.constants.begin(), from.constants.end());
  into.testData.insert(into.testData.end(), from.testData.begin(), from.testData.end());
  into.slots.insert(into.slots.end(), from.slots.begin(), from.slots.end());
}

bool Usage::dependsOn(Place place, Place source) const {
  std::set<Place> seen{place};
  for (std::vector<Place> open{place}; !open.empty();) {
    const Place next = open.back();
    open.pop_back();
    if (next == source) return true;
    for (const Place earlier : rows_[next].sources) {
      if (seen.insert(earlier).second) open.push_back(earlier);
    }
  }
  return false;
}

void Usage::spread(bool Row::* flag, bool acrossDates) {
  std::vector<Place> open;
  for (Place place = 0; place < rows_.size(); ++place) {
    if (rows_[place].*flag) open.push_back(place);
  }
  while (!open.empty()) {
    const Place next = open.back();
    open.pop_back();
    const auto reach = [&](Place source) {
      if (!std::exchange(rows_[source].*flag, true)) open.push_back(source);
    };
    std::ranges::for_each(rows_[next].sources, reach);
    if (acrossDates) std::ranges::for_each(rows_[next].dates, reach);
  }
}

void Usage::finish() {
  spread(&Row::exact);
  for (const Place timer : timers_) rows_[timer].matters = rows_[timer].exact = true;
  spread(&Row::exact, false);
  spread(&Row::matters);
  for (Row& each : rows_) each.obscured = each.obscured && each.matters;
  spread(&Row::obscured);
}

const Usage::Row& Usage::row(std::string_view name) const {
  const auto found = names_.find(name);
  return rows_[found == names_.end() ? 0 : found->second];
}

const Kinship& Usage::kinshipOf(std::string_view name) const { return rows_[rootOf(row(name).parent)].kinship; }

}  // namespace skald::verify
