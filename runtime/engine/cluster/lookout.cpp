#include "runtime/engine/cluster/lookout.hpp"

#include <algorithm>

#include "runtime/engine/instance_codec.hpp"

namespace skald {

void Lookout::hear(const Hint& hint) {
  for (const std::uint64_t serial : hint.written) {
    if (workspace_.waiters.interestIn(serial)) suspects_.insert(serial);
  }
}

void Lookout::sweep() {
  constexpr std::size_t suspectedAtOnce = 2000;
  const std::vector<std::uint64_t> serials = workspace_.waiters.serials();
  const std::size_t rounds = serials.size() / suspectedAtOnce + 1;
  ++sweeps_;
  for (const std::uint64_t serial : serials) {
    if ((serial + sweeps_) % rounds == 0) suspects_.insert(serial);
  }
}

void Lookout::run() {
  if (isLooking_ || suspects_.empty()) return;
  std::vector<std::uint64_t> serials;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> seen;
  for (const std::uint64_t serial : std::exchange(suspects_, {})) {
    if (const auto interest = workspace_.waiters.interestIn(serial)) {
      serials.push_back(serial);
      seen.emplace_back(serial, interest->revision);
    }
  }
  if (serials.empty()) return;
  isLooking_ = true;
  using Records = std::vector<std::vector<AuditRecord>>;
  auto arrived = [this, serials = std::move(serials)](Result<Records> records) {
    isLooking_ = false;
    if (records) look(serials, std::move(*records));
  };
  coordinator_.recordsSince(std::move(seen), workspace_.link.expect<Records>(std::move(arrived)));
}

bool Lookout::takesCommands(const std::string& saga) const {
  const Versions* versions = workspace_.catalog->saga(saga);
  return versions != nullptr && std::ranges::any_of(versions->programs, [](const ProgramPointer& program) {
           return std::ranges::any_of(program->routes, [&](const Route& route) {
             return program->messages[route.message].kind == MessageKind::Command;
           });
         });
}

// A response is in the instance, not in its history.
void Lookout::look(const std::vector<std::uint64_t>& serials, std::vector<std::vector<AuditRecord>> records) {
  LoadRequest request;
  Progress pending;
  for (std::size_t index = 0; index < serials.size(); ++index) {
    const auto interest = workspace_.waiters.interestIn(serials[index]);
    if (!interest) continue;
    InstanceWrite progress{.row = {.serial = serials[index]}, .audit = std::move(records[index])};
    if (!interest->awaitsReply && (progress.audit.empty() || !takesCommands(interest->saga))) {
      workspace_.waiters.stored(progress);
      continue;
    }
    request.serials.push_back(serials[index]);
    pending.push_back(std::move(progress));
  }
  if (pending.empty()) return;
  isLooking_ = true;
  auto arrived = [this, pending = std::move(pending)](const Result<Loaded>& loaded) mutable {
    isLooking_ = false;
    for (std::size_t index = 0; loaded && index < pending.size(); ++index) {
      if (loaded->bySerial[index]) readResponses(*loaded->bySerial[index], pending[index]);
    }
  };
  workspace_.link.store.load(std::move(request), workspace_.link.expect<Loaded>(std::move(arrived)));
}

void Lookout::readResponses(const StoredInstance& stored, InstanceWrite& progress) {
  const InstanceRow& row = stored.row;
  const auto interest = workspace_.waiters.interestIn(row.serial);
  const Versions* versions = workspace_.catalog->saga(row.address.saga);
  if (!interest || versions == nullptr) return;
  const auto instance = decodeInstance(stored, *versions);
  if (!instance) return;  // as its version is yet to be read
  for (const std::string& id : interest->messageIds) {
    const auto marker = instance->markers.find(id);
    if (marker && marker->response) workspace_.waiters.responded({row.serial, id, *marker->response});
  }
  progress.audit.push_back({.revision = row.revision, .to = row.state, .status = row.status});
  workspace_.waiters.stored(progress);
  workspace_.waiters.answerReplied();
}

}  // namespace skald
