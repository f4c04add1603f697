#include "runtime/sim/simulation.hpp"

#include <fmt/core.h>

#include "runtime/core/mix.hpp"
#include "runtime/core/require.hpp"

namespace skald {
namespace {

constexpr std::size_t mostRoundsAtOneTime = 50'000;
constexpr std::size_t mostStopsInOneAdvance = 200'000;

}  // namespace

Simulation::Simulation(std::vector<ProgramPointer> programs, Options options, MemoryStore::Content content)
    : programs_{std::move(programs)}, options_{std::move(options)}, now_{options_.start}, memory_{std::move(content)} {}

Simulation::~Simulation() = default;

Result<std::unique_ptr<Simulation>> Simulation::make(std::vector<ProgramPointer> programs, Options options) {
  std::unique_ptr<Simulation> simulation{new Simulation{std::move(programs), std::move(options), {}}};
  if (const auto started = simulation->startEngine(); !started) return started.problem();
  return simulation;
}

std::unique_ptr<Simulation> Simulation::fork() const {
  require(options_.store == nullptr, "only a simulation on its own store is forked");
  std::unique_ptr<Simulation> copy{new Simulation{programs_, options_, memory_.content()}};
  copy->now_ = now_;
  copy->starts_ = starts_;
  copy->restart();
  return copy;
}

template <class T, class Begin>
Result<T> Simulation::await(Begin begin) {
  auto result = std::make_shared<std::optional<Result<T>>>();
  begin([result](Result<T> given) { *result = std::move(given); });
  if (const auto settled = settle(); !settled) return settled.problem();
  require(result->has_value(), "an idle engine has answered");
  return std::move(**result);
}

template <class T>
Result<T> Simulation::thenRestart(Result<T> result) {
  if (options_.restartAlways && !endless_) restart();
  return result;
}

Result<> Simulation::startEngine() {
  engine_.reset();
  memory_.dropPending();
  const auto holdsBack = [this](const Message& message) { return holdsBack_ && holdsBack_(message); };
  engine_ = std::make_unique<Engine>(options_.store != nullptr ? *options_.store : memory_,
                                     EngineOptions{.seed = mix(options_.seed, starts_++),
                                                   .clock = [this] { return now_; },
                                                   .schedule = [this] { runWanted_ = true; },
                                                   .observer = this,
                                                   .trace = options_.trace,
                                                   .holdsBack = holdsBack,
                                                   .quietAfterStart = {},
                                                   .failuresNeedLease = false});
  return await<std::monostate>([&](Callback<> done) { engine_->start(programs_, std::move(done)); });
}

void Simulation::restart() {
  const auto started = startEngine();
  require(started || endless_, "an engine starts on what an earlier one stored");
}

Result<> Simulation::settle() {
  for (std::size_t round = 0; round < mostRoundsAtOneTime && !endless_; ++round) {
    if (std::exchange(runWanted_, false) || engine_->wakeAt() <= now_) {
      engine_->run();
      if (runWanted_) continue;
    }
    if (engine_->isIdle() && engine_->wakeAt() > now_) return {};
    if (engine_->isIdle()) continue;
    if (options_.store != nullptr) {
      options_.awaitStore();
    } else {
      memory_.runPending();
    }
  }
  endless_ = true;
  return Problem{"endless", "the sagas keep one another busy, or a timer keeps firing, without time passing"};
}

Result<Receipt> Simulation::deliver(Message message) {
  return thenRestart(
      await<Receipt>([&](Callback<Receipt> done) { engine_->submit(std::move(message), {}, std::move(done)); }));
}

Result<Receipt> Simulation::repair(const Address& address, Repair repair) {
  return thenRestart(
      await<Receipt>([&](Callback<Receipt> done) { engine_->repair(address, std::move(repair), std::move(done)); }));
}

Result<Receipt> Simulation::replay(const std::string& deadLetterId) {
  return thenRestart(await<Receipt>(
      [&](Callback<Receipt> done) { engine_->replay(deadLetterId, {"operator"}, {}, std::move(done)); }));
}

Result<> Simulation::deploy(const std::vector<ProgramPointer>& programs) {
  auto deployed = await<std::monostate>([&](Callback<> done) { engine_->deploy(programs, std::move(done)); });
  if (deployed) programs_.insert(programs_.end(), programs.begin(), programs.end());
  return thenRestart(std::move(deployed));
}

Result<> Simulation::chooseVersion(const std::string& saga, std::uint32_t version) {
  return thenRestart(
      await<std::monostate>([&](Callback<> done) { engine_->chooseVersion(saga, version, std::move(done)); }));
}

Result<> Simulation::retire(const std::string& saga, std::uint32_t version) {
  return thenRestart(await<std::monostate>([&](Callback<> done) { engine_->retire(saga, version, std::move(done)); }));
}

Result<MigrationReport> Simulation::migrate(MigrationOrder order) {
  return thenRestart(await<MigrationReport>(
      [&](Callback<MigrationReport> done) { engine_->migrate(std::move(order), {}, std::move(done)); }));
}

Result<InstanceView> Simulation::inspect(const Address& address) {
  return await<InstanceView>([&](Callback<InstanceView> done) { engine_->inspect(address, std::move(done)); });
}

Result<> Simulation::advanceTo(Instant time) {
  for (std::size_t stops = 0; engine_->wakeAt() <= time; ++stops) {
    if (stops == mostStopsInOneAdvance) {
      return Problem{"endless", fmt::format("more than {} timers fire on the way to {}", stops, formatInstant(time))};
    }
    now_ = std::max(now_, engine_->wakeAt());
    if (auto settled = settle(); !settled) return settled;
  }
  now_ = time;
  return thenRestart(Result<>{});
}

void Simulation::committed(const Unit& unit) {
  if (options_.watch) options_.watch(unit);
  for (const InstanceWrite& write : unit.instances) {
    for (const AuditRecord& record : write.audit)
      timeline_.push_back({now_, Happening::Stepped{write.row.address, record}});
  }
  for (const OutboxRow& row : unit.outbox) {
    // An event for a hosted saga is in the feed too.
    const bool isEvent = row.message && row.key.queue.empty() && row.message->replyTo.empty();
    if (row.message && !isEvent) timeline_.push_back({now_, Happening::Sent{row.message}});
  }
  for (const MessagePointer& event : unit.events) timeline_.push_back({now_, Happening::Sent{event}});
  for (const DeadLetter& letter : unit.deadLetters) timeline_.push_back({now_, letter});
}

}  // namespace skald
