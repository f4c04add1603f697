#include "runtime/choreography/membership.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace skald::choreography {

const Membership::Meanings& Membership::meaningsOf(const std::string& type) {
  const auto [entry, isNew] = meanings_.try_emplace(type);
  for (std::size_t index = 0; isNew && index < declarations_.size(); ++index) {
    if (const auto found = declarations_[index].typeCalled(type)) entry->second[index] = *found;
  }
  return entry->second;
}

std::optional<TypeIndex> Membership::typeIn(std::size_t declaration, const Trail& trail) {
  const Meanings& meanings = meaningsOf(trail.type);
  const auto found = meanings.find(declaration);
  return found == meanings.end() ? std::nullopt : std::optional{found->second};
}

// A start message that a reaction of the same choreography emits goes round again within its run.
bool Membership::isStart(std::size_t declaration, const Trail& trail) {
  const Declaration& declared = declarations_[declaration];
  const auto type = typeIn(declaration, trail);
  if (!type || !declared.startsWith(*type)) return false;
  const Trail* cause = evidence_.find(trail.cause);
  const auto trigger = cause != nullptr ? typeIn(declaration, *cause) : std::nullopt;
  return !trigger || std::ranges::none_of(declared.reactions, [&](const Reaction& reaction) {
    return reaction.isTriggeredBy(*trigger) && reaction.emits(*type);
  });
}

const Trail* Membership::startByKey(std::size_t declaration, const Trail& trail) {
  const auto [entry, isNew] = startsByKey_.try_emplace({declaration, trail.key});
  std::vector<const Trail*>& starts = entry->second;
  if (isNew) {
    for (const std::string& id : evidence_.withKey(trail.key)) {
      if (const Trail* other = evidence_.find(id); isStart(declaration, *other)) starts.push_back(other);
    }
    std::ranges::sort(starts, {}, &Trail::order);
  }
  if (starts.empty()) return nullptr;
  // With none earlier, the clocks differ.
  const auto later = std::ranges::upper_bound(starts, trail.time(), {}, &Trail::time);
  return later == starts.begin() ? *later : *std::prev(later);
}

Places Membership::place(const Trail& trail, Places inherited) {
  using Footing = Place::Footing;
  Places places = std::move(inherited);
  for (auto& [declaration, one] : places) one.link = Link::Cause;
  const Meanings& meanings = meaningsOf(trail.type);
  const auto standsOn = [&](std::size_t declaration, Footing weakest) {
    return places.contains(declaration) && places[declaration].footing <= weakest;
  };
  const auto anyStandsOn = [&](Footing weakest) {
    return std::ranges::any_of(meanings, [&](const auto& meaning) { return standsOn(meaning.first, weakest); });
  };

  const bool hasExactCause = anyStandsOn(Footing::Start);
  for (const auto& [declaration, type] : meanings) {
    if (isStart(declaration, trail)) {
      places[declaration] = {trail.id};
    } else if (!hasExactCause && !standsOn(declaration, Footing::Key)) {
      if (const Trail* start = startByKey(declaration, trail))
        places[declaration] = {start->id, Link::Key, Footing::Key};
    }
  }
  if (anyStandsOn(Footing::Key)) return places;
  const bool lacksCause = !trail.cause.empty() && evidence_.find(trail.cause) == nullptr;
  for (const auto& [declaration, type] : meanings) {
    places.try_emplace(declaration, Place{lacksCause ? trail.cause : trail.id, Link::None, Footing::None});
  }
  return places;
}

const Places& Membership::placesOf(const std::string& id) {
  if (const auto known = places_.find(id); known != places_.end()) return known->second;
  std::vector<const Trail*> chain;  // upwards
  std::unordered_set<const Trail*> passed;
  const Trail* above = evidence_.find(id);
  for (; above != nullptr && !places_.contains(above->id); above = evidence_.find(above->cause)) {
    if (chain.size() > 2 * mostMessages) return places_[id];
    if (!passed.insert(above).second) {
      // Causes that claim to form a circle are cut above the least id.
      const Trail* first = *std::ranges::min_element(std::ranges::find(chain, above), chain.end(), {}, &Trail::id);
      places_[first->id] = place(*first, {});
      return placesOf(id);
    }
    chain.push_back(above);
  }
  for (; !chain.empty(); chain.pop_back()) {
    Places places = place(*chain.back(), above != nullptr ? places_[above->id] : Places{});
    above = chain.back();
    places_[above->id] = std::move(places);
  }
  return places_[id];
}

const Place* Membership::placeIn(std::size_t declaration, const std::string& run, const std::string& id) {
  const Places& places = placesOf(id);
  const auto found = places.find(declaration);
  return found != places.end() && found->second.run == run ? &found->second : nullptr;
}

std::vector<const Trail*> Membership::messagesOf(std::size_t declaration, const std::string& run) {
  std::map<std::pair<Instant, std::string_view>, const Trail*> ready;
  const auto offer = [&](const Evidence::Ids& ids, Link link) {
    for (const std::string& id : ids) {
      const Place* place = placeIn(declaration, run, id);
      if (place != nullptr && place->link == link) ready.emplace(evidence_.find(id)->order(), evidence_.find(id));
    }
  };
  std::vector<const Trail*> messages;
  const auto take = [&](const Trail* trail) {
    messages.push_back(trail);
    offer(evidence_.effectsOf(trail->id), Link::Cause);
  };

  if (const Trail* first = evidence_.find(run); first == nullptr) {
    offer(evidence_.effectsOf(run), Link::None);
  } else if (placeIn(declaration, run, run) != nullptr) {
    take(first);
    offer(evidence_.withKey(first->key), Link::Key);
  }
  while (!ready.empty() && messages.size() <= mostMessages) take(ready.extract(ready.begin()).mapped());
  return messages;
}

}  // namespace skald::choreography
