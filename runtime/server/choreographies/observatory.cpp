#include "runtime/server/choreographies/observatory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include "runtime/core/json.hpp"
#include "runtime/core/limits.hpp"
#include "runtime/host/engine_host.hpp"
#include "runtime/server/choreographies/links.hpp"

namespace skald::server {
namespace {

constexpr std::size_t mostObservedBytesWaiting = 16 * limits::mebibyte;
constexpr std::size_t observedBytesInOneCommit = 2 * limits::mebibyte;
constexpr std::chrono::seconds observatoryTick{1};
constexpr int observatoryNiceness = 10;

Result<> outcomeOfWork(const std::function<void()>& work) {
  try {
    work();
  } catch (const Refused& refusal) {
    return refusal.problem;
  } catch (const std::exception& bug) {
    return Problem{"internal_error", bug.what()};
  }
  return {};
}

}  // namespace

Observatory::Observatory(boost::asio::io_context& context, Log& log, const Config& config, std::filesystem::path data)
    : context_{context}, log_{log}, config_{config}, data_{std::move(data)} {}

Observatory::~Observatory() {
  {
    const std::scoped_lock lock{mutex_};
    closing_ = true;
  }
  changed_.notify_one();
  if (writer_.joinable()) writer_.join();
}

choreography::Ledger& Observatory::ledgerFor(Access access) {
  std::unique_ptr<choreography::Ledger>& ledger = access == Access::Write ? writing_ : reading_;
  if (ledger) return *ledger;
  auto link = config_.store ? linkToPostgres(*config_.store) : linkToSqlite(data_, access);
  auto opened = std::make_unique<choreography::Ledger>(std::move(link), config_.choreographies.limits);
  if (access == Access::Write) opened->create();
  return *(ledger = std::move(opened));
}

Result<> Observatory::start(const choreography::Declarations& declarations) {
  Result<> opened = outcomeOfWork([&] { deploy(ledgerFor(Access::Write), declarations, ""); });
  if (!opened && !declarations.empty()) return opened;
  writer_ = std::thread{[this] { keepWriting(); }};
  return {};
}

std::vector<choreography::Deployed> Observatory::deploy(choreography::Ledger& ledger,
                                                        const choreography::Declarations& offered,
                                                        const std::string& actor) {
  std::vector<choreography::Deployed> outcomes = ledger.deploy(offered);
  const Duration keep = config_.choreographies.limits.keep;
  for (std::size_t index = 0; index < offered.size(); ++index) {
    const choreography::Declaration& one = offered[index];
    const bool outlasts =
        std::ranges::any_of(one.reactions, [&](const auto& reaction) { return reaction.within >= keep; });
    if (outlasts)
      warn("a `within` outlasts `choreographies.keep`, so its runs are dropped before they are overdue", one.name);
    if (outcomes[index] == choreography::Deployed::Unchanged || actor.empty()) continue;
    post([&log = log_, name = one.name, actor] {
      log.write(LogLevel::Info, "choreography deployed", {{"choreography", name}, {"actor", actor}});
    });
  }
  return outcomes;
}

void Observatory::replaceAll(choreography::Declarations declarations) {
  write([this, declarations = std::move(declarations)](const auto& ledger) {
    const Result<> replaced = outcomeOfWork([&] {
      deploy(ledger(), declarations, "");
      const choreography::DeclarationsPointer hosted = ledger().declarations();
      for (const choreography::Declaration& one : *hosted) {
        if (!findDeclaration(declarations, one.name)) ledger().remove(one.name);
      }
    });
    if (!replaced) warn("choreographies cannot be replaced", replaced.problem().message);
  });
}

bool Observatory::record(std::size_t bytes, Source source, Done done) {
  {
    const std::scoped_lock lock{mutex_};
    if (waitingBytes_ > 0 && waitingBytes_ + bytes > mostObservedBytesWaiting) return false;
    waitingBytes_ += bytes;
    intakes_.push_back({bytes, std::move(source), std::move(done)});
  }
  changed_.notify_one();
  return true;
}

void Observatory::write(Job job) {
  {
    const std::scoped_lock lock{mutex_};
    writes_.push_back(std::move(job));
  }
  changed_.notify_one();
}

void Observatory::read(Job job) {
  reader_.add([this, job = std::move(job)] { job([this]() -> auto& { return ledgerFor(Access::Read); }); });
}

void Observatory::post(std::function<void()> task) { boost::asio::post(context_, std::move(task)); }

void Observatory::warn(std::string_view message, std::string cause) {
  post([&log = log_, message, cause = std::move(cause)] {
    log.writeSome(LogLevel::Warning, message, {{"cause", cause}});
  });
}

choreography::DeclarationsPointer Observatory::declarations() const {
  const std::scoped_lock lock{mutex_};
  return declarations_;
}

void Observatory::keepWriting() {
  using Clock = std::chrono::steady_clock;
  ::setpriority(PRIO_PROCESS, static_cast<id_t>(::gettid()), observatoryNiceness);
  for (Clock::time_point nextUpkeep = Clock::now();;) {
    std::deque<Intake> intakes;
    std::vector<Job> writes;
    {
      std::unique_lock lock{mutex_};
      if (writing_) declarations_ = writing_->declarations();
      changed_.wait_until(lock, nextUpkeep, [&] { return closing_ || !intakes_.empty() || !writes_.empty(); });
      if (closing_ && intakes_.empty() && writes_.empty()) return;
      writes.swap(writes_);
      for (std::size_t taken = 0; !intakes_.empty() && taken < observedBytesInOneCommit; intakes_.pop_front()) {
        taken += intakes_.front().bytes;
        waitingBytes_ -= intakes_.front().bytes;
        intakes.push_back(std::move(intakes_.front()));
      }
    }
    for (const Job& job : writes) job([this]() -> auto& { return ledgerFor(Access::Write); });
    if (!writes.empty() || Clock::now() >= nextUpkeep) {
      const bool isBehind = keepUp();
      nextUpkeep = Clock::now() + (isBehind ? Clock::duration::zero() : observatoryTick);
    }
    if (!intakes.empty()) store(intakes);
  }
}

bool Observatory::keepUp() {
  bool isBehind = false;
  const Result<> done = outcomeOfWork([&] { isBehind = ledgerFor(Access::Write).upkeep(systemTime()); });
  if (!done && (!failing_ || *failing_ != done.problem()))
    warn("observations cannot be stored", done.problem().message);
  failing_ = done ? std::nullopt : std::optional{done.problem()};
  return isBehind;
}

void Observatory::nameServices(choreography::Trail& trail) const {
  const auto& services = config_.choreographies.serviceOfApplication;
  const auto rename = [&](std::string& application) {
    if (const auto found = services.find(foldName(application)); found != services.end()) application = found->second;
  };
  rename(trail.sender);
  for (choreography::Attempt& attempt : trail.attempts) rename(attempt.application);
}

void Observatory::store(std::deque<Intake>& intakes) {
  std::vector<choreography::Trail> observations;
  std::vector<Done> waiting;
  for (Intake& intake : intakes) {
    const Result<> read = outcomeOfWork([&] {
      std::ranges::move(intake.source(*ledgerFor(Access::Write).declarations()), std::back_inserter(observations));
    });
    read ? waiting.push_back(std::move(intake.done)) : intake.done(read);
  }
  for (choreography::Trail& observation : observations) nameServices(observation);
  const Result<> stored = outcomeOfWork([&] {
    if (!observations.empty()) ledgerFor(Access::Write).record(observations, systemTime());
  });
  for (const Done& done : waiting) done(stored);
}

}  // namespace skald::server
