#include "runtime/core/step/runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/core/json.hpp"
#include "runtime/core/mix.hpp"
#include "runtime/core/step/ancestry.hpp"
#include "runtime/core/step/requests.hpp"
#include "runtime/core/step/states.hpp"
#include "runtime/core/step/transaction.hpp"
#include "runtime/core/step/undos.hpp"

namespace skald::stepping {
namespace {

std::uint64_t digestOf(const Reading& reading) { return mix(reading.payload.digest(), reading.type.index); }

bool repeatsStartData(const Turn& turn, const Reading& reading) {
  const Instance& instance = turn.instance;
  const Program* starter = turn.versions.find(instance.startVersion);
  if (starter == nullptr || starter == turn.program) return digestOf(reading) == instance.startDigest;
  const auto type = starter->messageNamed(turn.cause->type);
  if (!type) return false;
  const auto payload = decodeJson(*starter, starter->messages[*type].shape, turn.cause->data);
  return payload && digestOf({*type, *payload}) == instance.startDigest;
}

/// What an earlier run leaves is its markers, its unanswered calls and the messages that wait for this one.
void resetForRun(Turn& turn, const Program& version, const Reading& reading) {
  Instance& instance = turn.instance;
  forgetUndos(turn);
  if (instance.version != version.version) {
    for (std::uint64_t from = 0; const auto* entry = instance.deferred.firstFrom(from);) {
      from = entry->key + 1;
      if (entry->value.type) instance.deferred.edit(from - 1)->type.reset();
    }
  }
  turn.program = &version;
  instance.version = instance.startVersion = version.version;
  beginLineageOfRun(turn);
  ++instance.run;
  instance.erased = false;
  instance.startedAt = turn.now;
  instance.startId = turn.cause->id;
  instance.startDigest = digestOf(reading);
  instance.conversationId = turn.cause->conversationId;
  instance.data.assign(version.slots.size(), Value{});
  instance.state = rootState;
  instance.stateKind = StateKind::Normal;
  instance.active.clear();
  instance.deadlines.clear();
  instance.tallies.clear();
  instance.firstOfRun = instance.nextNumber;
  instance.sieves = {};
}

std::optional<Move> runStart(Turn& turn, const Reading& reading) {
  const Program& program = *turn.program;
  turn.intents.perform(program.initialise, {}, Intents::noOwner);
  std::array arguments{reading.payload, Value{}};
  for (const Item& start : program.starts) {
    if (std::ranges::count(start.messages, reading.type) == 0 || !allows(turn, start, arguments)) continue;
    turn.trace(effect::Reached::Part::Start, rootState, static_cast<std::uint32_t>(&start - program.starts.data()));
    openRequest(turn, reading.type, *turn.cause);
    const auto move = turn.intents.perform(*start.body, arguments, Intents::noOwner);
    if (!move) throw Failure{fmt::format("`start on` chose no state ({})", program.describe(start.place))};
    return move;
  }
  return std::nullopt;
}

}  // namespace

bool startsOn(const Program& program, MessageId type) {
  return std::ranges::any_of(program.starts,
                             [&](const Item& start) { return std::ranges::count(start.messages, type); });
}

std::optional<Verdict> startRun(Turn& turn, const Program& version, const Reading& reading) {
  // A waiting room has no key.
  if (turn.instance.key.isNone() || !startsOn(version, reading.type)) return std::nullopt;
  bool fitted = true;
  const auto problem = transact<Reach::Everything>(turn, {}, [&] {
    resetForRun(turn, version, reading);
    const auto move = runStart(turn, reading);
    fitted = move.has_value();
    if (!fitted) throw Refusal{};
    return move;
  });
  if (!fitted) return std::nullopt;
  return problem ? rejected(*problem) : Verdict{};
}

Verdict repeatStart(Turn& turn, const Reading& reading) {
  if (!repeatsStartData(turn, reading)) {
    return rejected(
        {"already_started", fmt::format("this {} has already started, with other data", turn.program->saga)});
  }
  shareStartResponse(turn, reading.type, *turn.cause);
  return {Outcome::Duplicate};
}

}  // namespace skald::stepping
