#include "runtime/choreography/evidence.hpp"

#include <unordered_set>

namespace skald::choreography {
namespace {

/// Gives each value an empty entry, and returns those that had none.
std::vector<std::string> claimUnread(auto& cache, const std::vector<std::string>& values) {
  std::vector<std::string> unread;
  for (const std::string& value : values) {
    if (cache.try_emplace(value).second && !value.empty()) unread.push_back(value);
  }
  return unread;
}

}  // namespace

const Trail* Evidence::find(const std::string& id) {
  if (!byId_.contains(id)) fetch({id});
  const std::optional<Trail>& trail = byId_.at(id);
  return trail ? &*trail : nullptr;
}

const Evidence::Ids& Evidence::effectsOf(const std::string& id) {
  if (!byCause_.contains(id)) fetchIndex(By::Cause, byCause_, {id});
  return byCause_.at(id);
}

const Evidence::Ids& Evidence::withKey(const std::string& key) {
  if (!byKey_.contains(key)) fetchIndex(By::Key, byKey_, {key});
  return byKey_.at(key);
}

void Evidence::fetch(const std::vector<std::string>& ids) {
  for (Trail& trail : source_.trails(By::Id, claimUnread(byId_, ids))) {
    std::optional<Trail>& slot = byId_[trail.id];
    slot = std::move(trail);
  }
}

void Evidence::fetchIndex(By field, Index& index, const std::vector<std::string>& values) {
  for (Trail& trail : source_.trails(field, claimUnread(index, values))) {
    index[field == By::Cause ? trail.cause : trail.key].insert(trail.id);
    if (std::optional<Trail>& slot = byId_[trail.id]; !slot) slot = std::move(trail);
  }
}

void Evidence::fetchAround(const std::vector<const Trail*>& trails) {
  constexpr int mostRounds = 8;
  const std::size_t budget = mostMessages + (16 * trails.size());
  std::unordered_set<std::string> reached;
  std::vector<const Trail*> front = trails;
  for (int round = 0; round < mostRounds && !front.empty() && reached.size() < budget; ++round) {
    std::vector<std::string> ids, causes, keys;
    for (const Trail* trail : front) {
      reached.insert(trail->id);
      ids.push_back(trail->id);
      causes.push_back(trail->cause);
      keys.push_back(trail->key);
    }
    fetchIndex(By::Key, byKey_, keys);
    fetchIndex(By::Cause, byCause_, ids);
    fetch(causes);
    front.clear();
    const auto reach = [&](const auto& near) {
      for (const std::string& id : near) {
        if (const Trail* trail = find(id); trail != nullptr && reached.insert(id).second) front.push_back(trail);
      }
    };
    reach(causes);
    for (const std::string& id : ids) reach(effectsOf(id));
    for (const std::string& key : Ids{keys.begin(), keys.end()}) reach(withKey(key));
  }
}

void Evidence::put(const Trail& trail) {
  drop(trail.id);
  byId_[trail.id] = trail;
  if (!trail.cause.empty() && byCause_.contains(trail.cause)) byCause_[trail.cause].insert(trail.id);
  if (!trail.key.empty() && byKey_.contains(trail.key)) byKey_[trail.key].insert(trail.id);
}

void Evidence::drop(const std::string& id) {
  std::optional<Trail>& slot = byId_[id];
  if (!slot) return;
  if (byCause_.contains(slot->cause)) byCause_[slot->cause].erase(id);
  if (byKey_.contains(slot->key)) byKey_[slot->key].erase(id);
  slot.reset();
}

}  // namespace skald::choreography
