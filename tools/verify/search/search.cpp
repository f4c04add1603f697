#include "tools/verify/search/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <future>
#include <iterator>

#include "tools/verify/search/digest.hpp"
#include "tools/verify/search/moves.hpp"
#include "tools/verify/search/state_graph.hpp"

namespace skald::verify {
namespace {

constexpr std::size_t statesPerBatch = 1024;
constexpr std::size_t statesPerTurn = 16;
constexpr std::uint32_t pastAnyTestsIds = 1'000'000'000;

bool isOver(const World& world) {
  return std::ranges::none_of(world.subjects,
                              [](const Subject& subject) { return isLive(subject.instance->status()); });
}

Finding deadEndIn(const World& world) {
  std::vector<std::string> names;
  for (const Subject& subject : world.subjects) {
    if (isLive(subject.instance->status()))
      names.push_back(fmt::format("{} in {}", subject.name(), subject.stateName()));
  }
  return {model::Flaw::DeadEnd,
          fmt::format("{} can never {}finish", fmt::join(names, " and "), names.size() > 1 ? "all " : "")};
}

Move moveOf(const System& system, const World& world, const StateGraph::Link& link) {
  Move move = std::move(choicesIn(system, world).moves[link.move]);
  if (link.hold != 0) move.hold = link.hold - 1;
  return move;
}

struct Successor {
  StateGraph::Link link;
  std::uint64_t digest = 0;
  bool helps = false;  // finishing must not depend on something going wrong
  std::unique_ptr<World> world;
};

struct Expansion {
  std::vector<Successor> successors;
  bool mayFinish = false;
  std::optional<std::pair<StateGraph::Link, Finding>> flaw;
};

/// One thread's part in a search. It only reads the graph.
class Scout {
 public:
  Scout(const System& system, const StateGraph& graph, const World& start, bool deadEndsOnly)
      : system_{system}, graph_{graph}, start_{start}, deadEndsOnly_{deadEndsOnly} {}

  Expansion expand(StateGraph::State state, const World& world) {
    Choices choices = choicesIn(system_, world);
    Expansion expansion{.mayFinish = choices.incomplete || isOver(world)};
    for (std::uint32_t index = 0; index < choices.moves.size() && !expansion.flaw; ++index) {
      Move& move = choices.moves[index];
      const std::uint32_t carried = attempt(world, move, {state, index}, expansion);
      if (world.held || world.mishaps + (move.isMishap ? 1U : 0U) >= system_.bounds().mishaps) continue;
      for (std::uint32_t held = 0; held < carried && !expansion.flaw; ++held) {
        move.hold = held;
        attempt(world, move, {state, index, held + 1}, expansion);
      }
    }
    return expansion;
  }

  /// Neighbours in the order of the search share most of their way, so that is kept.
  const World& rebuild(StateGraph::State state) {
    const std::vector<StateGraph::State> path = graph_.pathTo(state);
    const auto parting = std::ranges::mismatch(way_, path, {}, &Stop::first).in1;
    way_.erase(parting, way_.end());
    Sightings seenBefore;
    while (way_.size() < path.size()) {
      const World& from = way_.empty() ? start_ : way_.back().second;
      const StateGraph::State next = path[way_.size()];
      World reached = play(system_, from, moveOf(system_, from, graph_.linkOf(next)), seenBefore).world;
      way_.emplace_back(next, std::move(reached));
    }
    return way_.empty() ? start_ : way_.back().second;
  }

  Sightings sightings;

 private:
  using Stop = std::pair<StateGraph::State, World>;

  std::uint32_t attempt(const World& world, const Move& move, StateGraph::Link link, Expansion& expansion) {
    Played played = play(system_, world, move, sightings);
    const bool helps =
        !move.hold && move.kind != Move::Kind::Migrate && (!move.isMishap || move.kind == Move::Kind::Advance);
    if (!played.findings.empty() && !deadEndsOnly_) {
      expansion.flaw.emplace(link, std::move(played.findings.front()));
    } else if (played.pastBound) {
      expansion.mayFinish = expansion.mayFinish || helps;
    } else if (played.changed) {
      Successor& next = expansion.successors.emplace_back(Successor{link, digestOf(system_, played.world), helps});
      if (!graph_.find(next.digest)) next.world = std::make_unique<World>(std::move(played.world));
    }
    return played.carried;
  }

  const System& system_;
  const StateGraph& graph_;
  const World& start_;
  bool deadEndsOnly_;
  std::vector<Stop> way_;
};

/// Threads expand a batch of states, and their results are then taken in order: so any number of them finds the same.
class Search {
 public:
  Search(const System& system, const World& start, const Means& means, bool deadEndsOnly)
      : system_{system}, means_{means}, deadEndsOnly_{deadEndsOnly} {
    for (unsigned thread = 0; thread < std::max(means.threads, 1U); ++thread) {
      scouts_.emplace_back(system, graph_, start, deadEndsOnly);
    }
    graph_.add(digestOf(system, start), {});
    waiting_.push_back(std::make_unique<World>(start));
  }

  Exploration run() {
    while (expanded_ < graph_.size() && !isDecided()) {
      if (result_.progress.depth == system_.bounds().depth) {
        result_.sightings.boundsMet.insert(fmt::format("{} inputs in a row (--depth)", system_.bounds().depth));
        break;
      }
      for (const std::size_t end = graph_.size(); expanded_ < end && !isDecided();) {
        runBatch(std::min(end - expanded_, statesPerBatch));
      }
      if (!result_.exhausted) ++result_.progress.depth;
    }
    if (const auto dead = isDecided() && !result_.exhausted ? std::nullopt : graph_.firstDeadEnd()) {
      result_.counterexample = {deadEndIn(scouts_.front().rebuild(*dead)), movesTo(*dead)};
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool isDecided() const { return result_.counterexample || result_.exhausted || canFinish_; }

  void runBatch(std::size_t count) {
    std::vector<Expansion> expansions(count);
    std::atomic<std::size_t> taken = 0;
    const auto work = [&](Scout& scout) {
      for (std::size_t first = 0; (first = taken.fetch_add(statesPerTurn)) < count;) {
        for (std::size_t index = first; index < std::min(first + statesPerTurn, count); ++index) {
          const auto state = static_cast<StateGraph::State>(expanded_ + index);
          const std::unique_ptr<World> world = std::move(waiting_[index]);
          expansions[index] = scout.expand(state, world ? *world : scout.rebuild(state));
        }
      }
    };
    kept_ -=
        static_cast<std::size_t>(std::count_if(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(count),
                                               [](const auto& world) { return world != nullptr; }));
    {
      std::vector<std::future<void>> helpers;
      for (std::size_t helper = 1; helper < std::min(scouts_.size(), count / statesPerTurn); ++helper) {
        helpers.push_back(std::async(std::launch::async, work, std::ref(scouts_[helper])));
      }
      work(scouts_.front());
      for (std::future<void>& helper : helpers) helper.get();
    }
    for (Expansion& expansion : expansions) {
      if (!isDecided()) adopt(expansion);
    }
    for (Scout& scout : scouts_) result_.sightings.takeFrom(scout.sightings);
    result_.progress.states = graph_.size();
    result_.progress.steps = result_.sightings.steps;
    if (means_.onProgress) means_.onProgress(result_.progress);
  }

  void adopt(Expansion& expansion) {
    if (expansion.flaw) {
      const StateGraph::Link& link = expansion.flaw->first;
      std::vector<Move> moves = movesTo(link.parent);
      moves.push_back(moveOf(system_, scouts_.front().rebuild(link.parent), link));
      result_.counterexample = {std::move(expansion.flaw->second), std::move(moves)};
      return;
    }
    std::vector<StateGraph::State> helpful;
    for (Successor& next : expansion.successors) {
      std::optional<StateGraph::State> state = graph_.find(next.digest);
      if (!state && graph_.size() >= means_.states) {
        result_.exhausted = true;
        return;
      }
      if (!state) {
        state = graph_.add(next.digest, next.link);
        result_.started = result_.started || std::ranges::any_of(next.world->subjects, &Subject::hasRun);
        const bool keeps = kept_ < means_.worldsKept;
        waiting_.push_back(keeps ? std::move(next.world) : nullptr);
        kept_ += keeps ? 1 : 0;
      }
      if (next.helps && *state != expanded_) helpful.push_back(*state);
    }
    graph_.addSuccessors(helpful, expansion.mayFinish);
    canFinish_ = deadEndsOnly_ && expansion.mayFinish;
    waiting_.pop_front();
    ++expanded_;
  }

  std::vector<Move> movesTo(StateGraph::State state) {
    std::vector<Move> moves;
    for (const StateGraph::State next : graph_.pathTo(state)) {
      const StateGraph::Link& link = graph_.linkOf(next);
      moves.push_back(moveOf(system_, scouts_.front().rebuild(link.parent), link));
    }
    return moves;
  }

  const System& system_;
  const Means& means_;
  bool deadEndsOnly_;
  StateGraph graph_;
  std::deque<Scout> scouts_;
  std::deque<std::unique_ptr<World>> waiting_;  // from `expanded_` on; null where it must be rebuilt
  std::size_t expanded_ = 0;
  std::size_t kept_ = 1;
  bool canFinish_ = false;
  Exploration result_;
};

}  // namespace

Exploration explore(const System& system, const World& start, const Means& means) {
  return Search{system, start, means, false}.run();
}

std::optional<std::string> findDeadEnd(const compiler::Compilation& compilation, std::span<const Member> hosted,
                                       std::span<const Subject> subjects, std::span<const MessagePointer> inTransit,
                                       Instant now) {
  std::vector<Subject> byAge{subjects.begin(), subjects.end()};
  std::ranges::sort(byAge, {}, [](const Subject& subject) { return subject.instance->serial; });
  Names covered;
  for (const Subject& eldest : byAge) {
    if (covered.contains(eldest.address->saga)) continue;
    Cast cast = castAround(compilation.model, eldest.address->saga, hosted);
    std::ranges::copy_if(hosted, std::back_inserter(cast.older), [&](const Member& other) {
      return std::ranges::any_of(cast.members, [&](const Member& member) {
        return member.program->saga == other.program->saga && member.program != other.program;
      });
    });
    const System system{compilation, cast, {.mishaps = 0}};
    World world{.now = now, .messagesGiven = pastAnyTestsIds};
    for (Subject subject : byAge) {
      subject.versions = system.catalog().saga(subject.address->saga);
      if (subject.versions == nullptr) continue;
      covered.insert(subject.address->saga);
      world.subjects.push_back(std::move(subject));
    }
    for (const MessagePointer& message : inTransit) {
      if (!message->replyTo.empty() || system.catalog().hears(message->type)) world.held = message;
    }
    const Exploration found = Search{system, world, {}, true}.run();
    if (found.counterexample && found.counterexample->moves.empty()) return found.counterexample->finding.message;
  }
  return std::nullopt;
}

}  // namespace skald::verify
