#include "tests/chaos/world.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace skald::chaos {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

void plant(PlantedBug bug, const MemoryStore::Content& content, Unit& unit) {
  if (bug == PlantedBug::StoreAcknowledgesLostUnits && unit.definitions.empty()) unit = {};
  if (bug == PlantedBug::StoreDropsOutboxRows)
    std::erase_if(unit.outbox, [](const OutboxRow& row) { return !row.message; });
  for (InstanceWrite& write : unit.instances) {
    if (bug == PlantedBug::StoreDropsAuditRecords) write.audit.clear();
    if (bug == PlantedBug::StoreDropsWakeUps) write.row.wakeAt = never;
    const auto stored = content.instances.find(write.row.serial);
    if (bug == PlantedBug::StoreIgnoresStamps && stored != content.instances.end())
      write.expectedStamp = stored->second.row.stamp;
  }
}

}  // namespace

struct World::Node {
  MemoryStore store;
  std::unique_ptr<Engine> engine;
  Duration skew{};
  bool started = false;
  bool startFailed = false;
  bool polling = false;
  bool runWanted = false;
};

World::World(std::vector<ProgramPointer> programs, Plan plan, std::mt19937_64& random)
    : programs_{std::move(programs)}, plan_{plan}, random_{random} {
  bank_.hasInbox = plan.bug != PlantedBug::BankHasNoInbox;
  bank_.barsUndoneCalls = plan.bug != PlantedBug::BankIgnoresUndoes;
  for (int index = 0; index < plan.engines; ++index) {
    Node& node = *nodes_.emplace_back(std::make_unique<Node>());
    if (index > 0) node.store = nodes_.front()->store.connect([this] { return now_; });
    node.store.injectMishaps([this](Unit& unit) {
      const bool always = plan_.bug == PlantedBug::StoreDropsWakeUps || plan_.bug == PlantedBug::StoreIgnoresStamps;
      if (plan_.bug != PlantedBug::None && (always || chance(100))) plant(plan_.bug, stored(), unit);
      return chance(60) ? static_cast<MemoryStore::Mishap>(1 + random_() % 3) : MemoryStore::Mishap::None;
    });
  }
  for (const auto& node : nodes_) restart(*node);
}

World::~World() = default;

const MemoryStore::Content& World::stored() const { return nodes_.front()->store.content(); }

void World::restart(Node& node) {
  node.engine.reset();
  // What the store was doing at the crash may still take effect.
  while (chance(500) && node.store.runPending()) {
  }
  node.store.dropPending();
  node.started = node.startFailed = node.polling = false;
  node.engine = std::make_unique<Engine>(node.store, EngineOptions{.seed = random_(),
                                                                   .clock = [this, &node] { return now_ + node.skew; },
                                                                   .schedule = [&node] { node.runWanted = true; },
                                                                   .cacheBytes = random_() % 2 == 0 ? 0U : 1U << 20U});
  node.engine->start(programs_,
                     [&node](const Result<>& started) { (started ? node.started : node.startFailed) = true; });
}

void World::sendTransfer(int number) {
  const auto send = [&](const char* type, const std::string& id, std::string data) {
    transmit({unanswered_[id] = {.type = type, .id = id, .data = std::move(data)}});
  };
  const std::string key = fmt::format("t-{}", number);
  const auto from = random_() % Bank::accounts;
  const auto to = random_() % Bank::accounts;
  send("TransferRequested", "start-" + key,
       fmt::format(R"({{"id":"{}","from":{},"to":{},"amount":{}}})", key, from, to, 1 + random_() % 200));
  if (chance(500)) send("Noted", "note-" + key, fmt::format(R"({{"reference":"ref-{}"}})", key));
  if (chance(150)) send("TransferCancelled", "cancel-" + key, fmt::format(R"({{"id":"{}"}})", key));
}

void World::transmit(Packet packet) {
  if (chance(70)) return;
  for (int copies = chance(100) ? 2 : 1; copies > 0; --copies) {
    packet.late = chance(60);
    network_.emplace(now_ + milliseconds{random_() % (packet.late ? 90'000 : 500)}, packet);
  }
}

void World::deliver(Packet packet) {
  Message& message = packet.message;
  if (packet.forBank) {
    // The hardest case: a call that was overtaken by its undo, and whose answer nobody hears.
    if (packet.late && chance(500)) {
      bank_.perform(message);
      return;
    }
    // A failure says nothing about whether the bank acted.
    Message answer =
        chance(50) ? Message{.replyTo = message.id, .error = CallError{"down", true}} : bank_.perform(message);
    if (chance(50))
      answer = {.replyTo = message.id, .error = CallError{"timed out", !message.undoes.empty() || !chance(300)}};
    return transmit({std::move(answer)});
  }
  Node& node = anyNode();
  if (!node.started) return;
  const std::string id = message.id;
  node.engine->submit(std::move(message), {}, [this, id](const Result<Receipt>& receipt) {
    if (id.empty() || !receipt || chance(70)) return;
    unanswered_.erase(id);
    if (receipt->earlier.value_or(receipt->outcome) == Outcome::Applied) acknowledged_.insert(id);
  });
}

void World::poll(Node& node) {
  node.polling = true;
  const WorkRequest request{.services = {"bank"}, .max = 1 + random_() % 8, .wait = seconds{20}, .lease = seconds{5}};
  node.engine->requestWork(request, [this, &node](const Result<std::vector<Work>>& work) {
    node.polling = false;
    for (const Work& item : *work) {
      const Message& command = *item.command;
      if (command.undoes.empty()) callIds_[command.type + " " + command.key].insert(command.id);
      transmit({command, true});
    }
  });
}

/// One move of an engine or of its store. False if neither has one.
bool World::work(Node& node) {
  if (node.startFailed) restart(node);
  if (node.started && !node.polling) poll(node);
  const bool mayRun = node.runWanted || node.engine->wakeAt() <= now_ + node.skew;
  if ((!mayRun || random_() % 2 == 0) && node.store.runPending()) return true;
  if (!mayRun) return false;
  node.runWanted = false;
  node.engine->run();
  return true;
}

void World::act() {
  Node& node = anyNode();
  if (chance(4)) restart(node);
  if (chance(2)) node.skew = seconds{static_cast<int>(random_() % 120) - 60};
  if (chance(5)) node.store.failCommits(chance(300) ? std::optional{Problem{"disk_full", "no space"}} : std::nullopt);
  while (!network_.empty() && network_.begin()->first <= now_ && random_() % 2 == 0) {
    deliver(std::move(network_.extract(network_.begin()).mapped()));
  }
  const bool busy = work(node);
  if (!busy || chance(100)) now_ += milliseconds{random_() % (chance(5) ? 60'000 : busy || faulty_ ? 300 : 3000)};
  if (!busy && random_() % 16 == 0 && !unanswered_.empty()) {
    transmit({std::next(unanswered_.begin(), static_cast<std::ptrdiff_t>(random_() % unanswered_.size()))->second});
  }
}

bool World::isQuiet() const {
  return network_.empty() && unanswered_.empty() && stored().outbox.empty() && stored().wakes.empty() &&
         std::ranges::all_of(nodes_, [](const auto& node) { return node->started && node->engine->isIdle(); });
}

void World::run() {
  for (int number = 0; number < plan_.transfers; ++number) {
    sendTransfer(number);
    for (std::uint64_t moves = random_() % 80; moves > 0; --moves) act();
  }
  for (int moves = 0; moves < 300; ++moves) act();
  faulty_ = false;
  for (const auto& node : nodes_) node->store.failCommits(std::nullopt);
  const Instant limit = now_ + std::chrono::hours{2};
  for (int moves = 0; !isQuiet() && now_ < limit && moves < 1'000'000; ++moves) act();
}

}  // namespace skald::chaos
