#include "runtime/choreography/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "runtime/core/json.hpp"
#include "runtime/core/unicode.hpp"

namespace skald::choreography {
namespace {

using Access = SqlLink::Access;

constexpr std::size_t upkeepChunk = 1000;

std::vector<const Trail*> pointersTo(const std::vector<Trail>& trails) {
  std::vector<const Trail*> pointers;
  pointers.reserve(trails.size());
  for (const Trail& trail : trails) pointers.push_back(&trail);
  return pointers;
}

/// The messages whose run may change with `trails`: those that share a key with one, and all that these cause.
std::vector<std::string> dependentsOf(Evidence& evidence, const std::vector<const Trail*>& trails) {
  const std::size_t budget = (10 * mostMessages) + (100 * trails.size());
  std::vector<std::string> found;
  std::unordered_set<std::string> reached, keys;
  const auto reach = [&](const std::string& id) {
    if (reached.insert(id).second) found.push_back(id);
  };
  const auto reachByKey = [&](const Trail* trail) {
    if (trail != nullptr && keys.insert(trail->key).second) std::ranges::for_each(evidence.withKey(trail->key), reach);
  };
  for (const Trail* trail : trails) {
    reach(trail->id);
    reachByKey(trail);
    reachByKey(evidence.find(trail->id));
    // Whether an effect is a start can depend on its cause.
    for (const std::string& effect : evidence.effectsOf(trail->id)) reachByKey(evidence.find(effect));
  }
  for (std::size_t next = 0; next < found.size() && found.size() < budget; ++next) {
    std::ranges::for_each(evidence.effectsOf(found[next]), reach);
  }
  return found;
}

}  // namespace

RunPosition positionOf(const RunSummary& run) { return {run.startedAt, run.id, run.choreography}; }

Result<std::size_t> findDeclaration(const Declarations& declarations, const std::string& name) {
  auto found = std::ranges::find(declarations, name, &Declaration::name);
  if (found == declarations.end()) {
    found = std::ranges::find(declarations, foldName(name), [](const Declaration& one) { return foldName(one.name); });
  }
  if (found != declarations.end()) return static_cast<std::size_t>(found - declarations.begin());
  std::vector<std::string_view> names;
  for (const Declaration& one : declarations) names.push_back(one.name);
  return Problem{"unknown_choreography", fmt::format("no choreography is called `{}`; there are{} {}", excerptOf(name),
                                                     names.empty() ? "" : ":",
                                                     names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")))};
}

void Ledger::transact(Access access, const std::function<void()>& work) {
  try {
    link_->transact(access, [&] {
      const Bookkeeping before = books_ = tables_.bookkeeping();
      if (books_.generation != knownGeneration_) {
        declarations_ = std::make_shared<const Declarations>(tables_.declarations());
        knownGeneration_ = books_.generation;
      }
      work();
      if (books_ != before) tables_.save(books_);
    });
  } catch (const CorruptBytes& damage) {
    throw Refused{{"store_unavailable", fmt::format("a stored observation is damaged: {}", damage.what())}};
  }
}

std::optional<std::size_t> Ledger::indexOf(const std::string& name) const {
  const auto found = std::ranges::find(*declarations_, name, &Declaration::name);
  if (found == declarations_->end()) return std::nullopt;
  return static_cast<std::size_t>(found - declarations_->begin());
}

void Ledger::create() {
  link_->transact(Access::Write, [&] { tables_.create(); });
}

std::vector<Deployed> Ledger::deploy(const Declarations& declarations) {
  std::vector<Deployed> outcomes;
  transact(Access::Write, [&] {
    Declarations all = *declarations_;
    for (const Declaration& offered : declarations) {
      const auto same = std::ranges::find(all, offered.name, &Declaration::name);
      if (same == all.end()) {
        outcomes.push_back(Deployed::Added);
        all.push_back(offered);
      } else {
        outcomes.push_back(*same == offered ? Deployed::Unchanged : Deployed::Replaced);
        *same = offered;
      }
    }
    std::ranges::sort(all, {}, &Declaration::name);
    if (all == *declarations_) return;
    tables_.save(all);
    // One choreography may account for what was unexplained in another.
    for (const Declaration& one : all) tables_.reviewRunsOf(one.name);
    ++books_.generation;
    books_.unscanned = books_.lastSerial + 1;
  });
  return outcomes;
}

void Ledger::remove(const std::string& name) {
  transact(Access::Write, [&] {
    Declarations all = *declarations_;
    const auto doomed = all.begin() + static_cast<std::ptrdiff_t>(findDeclaration(all, name).value());
    tables_.eraseRunsOf(doomed->name);
    all.erase(doomed);
    tables_.save(all);
    ++books_.generation;
    books_.unscanned = books_.lastSerial + 1;
  });
}

void Ledger::addRunsOf(const Places& places, Addresses& runs) const {
  for (const auto& [declaration, place] : places) runs.insert({(*declarations_)[declaration].name, place.run});
}

void Ledger::revise(Evidence& evidence, const std::vector<const Trail*>& trails, const std::function<void()>& change,
                    Instant now) {
  evidence.fetchAround(trails);
  const std::vector<std::string> dependents = dependentsOf(evidence, trails);
  // A run also shows what its messages emit into other runs, and whether their causes were observed.
  std::unordered_set<std::string> touched;
  for (const Trail* trail : trails) {
    touched.insert({trail->id, trail->cause});
    if (const Trail* old = evidence.find(trail->id)) touched.insert(old->cause);
    for (const std::string& effect : evidence.effectsOf(trail->id)) touched.insert(effect);
  }

  Addresses runs;
  Membership before{*declarations_, evidence};
  for (const std::string& id : touched) addRunsOf(before.placesOf(id), runs);
  std::vector<Places> earlier;
  earlier.reserve(dependents.size());
  for (const std::string& id : dependents) earlier.push_back(before.placesOf(id));

  change();

  Membership after{*declarations_, evidence};
  for (const std::string& id : touched) addRunsOf(after.placesOf(id), runs);
  for (std::size_t index = 0; index < dependents.size(); ++index) {
    const Places& places = after.placesOf(dependents[index]);
    if (places == earlier[index]) continue;
    addRunsOf(earlier[index], runs);
    addRunsOf(places, runs);
  }
  rebuild(after, runs, now);
}

void Ledger::rebuild(Membership& membership, const Addresses& runs, Instant now) {
  std::vector<RunSummary> summaries;
  for (const RunAddress& address : runs) {
    const auto declaration = indexOf(address.choreography);
    auto run = declaration ? reconstruct(membership, *declaration, address.id, now) : std::nullopt;
    if (run) summaries.push_back(std::move(run->summary));
  }
  tables_.replaceRuns({runs.begin(), runs.end()}, summaries);
}

void Ledger::record(const std::vector<Trail>& observations, Instant now) {
  transact(Access::Write, [&] {
    std::vector<std::string> ids;
    std::unordered_map<std::string, Trail> news;
    for (const Trail& observation : observations) {
      const auto [entry, isNew] = news.try_emplace(observation.id, Trail{.seenAt = now});
      if (isNew) ids.push_back(observation.id);
      entry->second.merge(observation);
    }
    Evidence evidence{tables_};
    evidence.fetch(ids);
    std::vector<Trail> changed;
    for (const std::string& id : ids) {
      Trail& trail = news[id];
      if (const Trail* old = evidence.find(id)) {
        trail.merge(*old);
        trail.serial = old->serial;
        if (trail == *old) continue;
      } else {
        trail.serial = ++books_.lastSerial;
        ++books_.messages;
      }
      changed.push_back(std::move(trail));
    }
    const auto store = [&] {
      tables_.save(changed);
      for (const Trail& trail : changed) evidence.put(trail);
    };
    revise(evidence, pointersTo(changed), store, now);
    for (bool more = true; more;) more = books_.messages > limits_.messages && evict(now);
  });
}

bool Ledger::evict(Instant now) {
  const auto excess = static_cast<std::size_t>(std::max<std::int64_t>(books_.messages - limits_.messages, 0));
  const auto isExpired = [&](const Trail& trail) { return trail.seenAt + limits_.keep <= now; };
  if (excess == 0 && std::ranges::none_of(tables_.oldestTrails(1), isExpired)) return false;
  const std::vector<Trail> oldest = tables_.oldestTrails(excess > 0 ? std::min(excess, upkeepChunk) : upkeepChunk);

  Evidence evidence{tables_};
  for (const Trail& trail : oldest) evidence.put(trail);
  evidence.fetchAround(pointersTo(oldest));
  Membership membership{*declarations_, evidence};
  std::map<std::string, Trail> doomed;
  for (const Trail& trail : oldest) {
    if (doomed.size() >= excess && !isExpired(trail)) break;
    if (!doomed.try_emplace(trail.id, trail).second) continue;
    for (const auto& [declaration, place] : membership.placesOf(trail.id)) {
      for (const Trail* member : membership.messagesOf(declaration, place.run)) doomed.try_emplace(member->id, *member);
    }
  }
  std::vector<const Trail*> trails;
  trails.reserve(doomed.size());
  for (const auto& [id, trail] : doomed) trails.push_back(&trail);
  const auto erase = [&] {
    tables_.erase(trails);
    for (const Trail* trail : trails) evidence.drop(trail->id);
  };
  revise(evidence, trails, erase, now);
  books_.messages -= std::ssize(trails);
  return !trails.empty();
}

bool Ledger::review(Instant now) {
  const std::vector<RunAddress> due = tables_.runsToReview(now, upkeepChunk);
  std::vector<std::string> ids;
  ids.reserve(due.size());
  for (const RunAddress& address : due) ids.push_back(address.id);
  const std::vector<Trail> firsts = tables_.trails(By::Id, ids);
  Evidence evidence{tables_};
  for (const Trail& trail : firsts) evidence.put(trail);
  evidence.fetchAround(pointersTo(firsts));
  Membership membership{*declarations_, evidence};
  rebuild(membership, {due.begin(), due.end()}, now);
  return !due.empty();
}

bool Ledger::rescan(Instant now) {
  if (books_.unscanned == 0) return false;
  const std::vector<Trail> trails = tables_.trailsBelow(books_.unscanned, upkeepChunk);
  books_.unscanned = trails.empty() ? 0 : trails.back().serial;
  Evidence evidence{tables_};
  for (const Trail& trail : trails) evidence.put(trail);
  revise(evidence, pointersTo(trails), [] {}, now);
  return !trails.empty();
}

bool Ledger::upkeep(Instant now) {
  bool busy = false;
  transact(Access::Write, [&] {
    for (const auto chore : {&Ledger::evict, &Ledger::review, &Ledger::rescan}) busy = (this->*chore)(now) || busy;
  });
  return busy;
}

Catalogue Ledger::catalogue() {
  Catalogue catalogue;
  transact(Access::Read, [&] { catalogue = {declarations_, tables_.tallies()}; });
  return catalogue;
}

std::vector<RunSummary> Ledger::search(const RunQuery& query) {
  if (!isUsableName(query.text)) return {};
  Evidence evidence{tables_};
  Membership membership{*declarations_, evidence};
  Addresses addresses;
  for (const By field : query.searchIn) {
    const std::vector<Trail> trails = tables_.trails(field, {field == By::Trace ? lowerCase(query.text) : query.text});
    for (const Trail& trail : trails) evidence.put(trail);
    evidence.fetchAround(pointersTo(trails));
    for (const Trail& trail : trails) addRunsOf(membership.placesOf(trail.id), addresses);
  }
  if (std::ranges::count(query.searchIn, By::Id) > 0) {
    for (const Declaration& one : *declarations_) addresses.insert({one.name, query.text});
  }
  return tables_.runs({addresses.begin(), addresses.end()});
}

RunPage Ledger::runs(const RunQuery& query) {
  RunPage page;
  transact(Access::Read, [&] {
    RunFilter filter = query.filter;
    if (!filter.choreography.empty()) {
      filter.choreography = (*declarations_)[findDeclaration(*declarations_, filter.choreography).value()].name;
    }
    if (!query.searchIn.empty()) {
      page.runs = search(query);
      std::erase_if(page.runs, [&](const RunSummary& run) {
        return !filter.admits({run.choreography, run.status, run.findings}) || positionOf(run) >= query.after;
      });
      std::ranges::sort(page.runs, std::greater{}, positionOf);
      return;
    }
    page.runs = tables_.runs(tables_.runsAfter(query.after, filter, query.limit + 1));
  });
  page.hasMore = page.runs.size() > query.limit;
  if (page.hasMore) page.runs.resize(query.limit);
  return page;
}

RunInContext Ledger::run(const std::string& choreography, const std::string& id, Instant now) {
  std::optional<RunInContext> found;
  transact(Access::Read, [&] {
    const std::size_t declaration = findDeclaration(*declarations_, choreography).value();
    if (!isUsableName(id)) return;
    Evidence evidence{tables_};
    if (const Trail* trail = evidence.find(id)) evidence.fetchAround({trail});
    Membership membership{*declarations_, evidence};
    const Places& places = membership.placesOf(id);
    auto run =
        reconstruct(membership, declaration, places.contains(declaration) ? places.at(declaration).run : id, now);
    if (run) found = {std::move(*run), (*declarations_)[declaration]};
  });
  if (found) return std::move(*found);
  throw Refused{
      {"not_found", fmt::format("no run of {} has the message `{}`; it was not observed, or is no longer kept",
                                excerptOf(choreography), excerptOf(id))}};
}

}  // namespace skald::choreography
