#include "tools/verify/search/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace skald::verify {
namespace {

class Meter {
 public:
  Meter(const System& system, Played& played, Sightings& sightings)
      : system_{system}, played_{played}, sightings_{sightings} {}

  void measure(const Subject& subject, const Instance& before, bool sentFromOutside) {
    const Instance& after = *subject.instance;
    const std::uint32_t mostWaiting = system_.bounds().waiting + (sentFromOutside ? 0 : system_.mostRounds());
    if (after.deferred.size() > std::max<std::size_t>(before.deferred.size(), mostWaiting)) {
      // The same message can be sent later instead, so leaving it out hides no way to finish.
      if (sentFromOutside) played_.changed = false;
      exceed(fmt::format("{} deferred in {} (--waiting)", mostWaiting, subject.program().saga), !sentFromOutside);
    }
    if (!subject.hasRun()) return;
    if (after.requests.size() > std::max<std::size_t>(before.requests.size(), system_.mostRounds())) {
      exceed(fmt::format("{} open commands in {} (--rounds)", system_.mostRounds(), subject.address->saga));
    }
    countChanges(subject, before);
    if (after.nextNumber != before.nextNumber) countCalls(subject, before);
  }

  void exceed(std::string bound, bool hidesStates = true) {
    sightings_.boundsMet.insert(std::move(bound));
    played_.pastBound = played_.pastBound || hidesStates;
  }

 private:
  void countChanges(const Subject& subject, const Instance& before) {
    const Instance& after = *subject.instance;
    std::vector<Changes>& changes = played_.world.changes;
    if (before.run != after.run || before.version != after.version) {
      std::erase_if(changes, [&](const Changes& one) { return one.serial == after.serial; });
      return;
    }
    for (const Counter& counter : system_.factsOf(subject.program()).counters) {
      const Value& value = after.data[counter.slot.index];
      if (value == before.data[counter.slot.index]) continue;
      auto entry = std::ranges::find_if(
          changes, [&](const Changes& one) { return one.serial == after.serial && one.slot == counter.slot; });
      if (entry == changes.end()) entry = changes.insert(entry, {after.serial, counter.slot});
      entry->count = value == counter.initial ? 0 : entry->count + 1;
      if (entry->count <= counter.most) continue;
      exceed(fmt::format("{} changes of `{}` in {} (--rounds)", counter.most, counter.name, subject.address->saga));
    }
  }

  void countCalls(const Subject& subject, const Instance& before) {
    const Instance& after = *subject.instance;
    for (const auto& [number, call] : after.calls) {
      if (number < before.nextNumber || call.role == CallRole::Undo) continue;
      const Facts& facts = system_.factsOf(subject.programOf(call));
      std::uint32_t earlier = 0;
      for (const auto& [otherNumber, other] : after.calls) {
        if (otherNumber >= before.nextNumber) break;
        if (other.version != call.version || other.command != call.command) continue;
        if (system_.follows(facts, other) &&
            (other.delivery != Delivery::Stopped || other.open || other.undo == UndoState::Registered ||
             facts.of(other.command).betweenSagas))
          ++earlier;
        const bool hasUndo = call.role == CallRole::Call && facts.program->sites[other.site].undo;
        if (call.role == CallRole::Call && !hasUndo && isInDoubt(other) && otherNumber >= after.firstOfRun &&
            other.request == call.request) {
          sightings_.repeatedCalls.emplace(facts.program, call.site);
        }
      }
      if (earlier <= system_.mostRounds()) continue;
      exceed(fmt::format("{} outstanding calls of {} (--rounds)", system_.mostRounds() + 1,
                         facts.program->messages[call.command].name));
    }
  }

  const System& system_;
  Played& played_;
  Sightings& sightings_;
};

}  // namespace

void applyBounds(const System& system, const World& before, const Move& move, Played& played, Sightings& sightings) {
  static const Instance absent;
  Meter meter{system, played, sightings};
  const std::vector<Subject>& subjects = played.world.subjects;
  for (std::size_t index = 0; index < subjects.size(); ++index) {
    const Instance& earlier = index < before.subjects.size() ? *before.subjects[index].instance : absent;
    if (&earlier != subjects[index].instance.get())
      meter.measure(subjects[index], earlier, move.kind == Move::Kind::Send);
  }
  if (subjects.size() > std::max<std::size_t>(before.subjects.size(), system.bounds().instances)) {
    meter.exceed(fmt::format("{} instances (--instances)", system.bounds().instances));
  }
}

}  // namespace skald::verify
