#include "runtime/host/monitor.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace skald {

Monitor::Monitor()
    : log_{std::make_shared<spdlog::logger>("skald", std::make_shared<spdlog::sinks::stderr_sink_mt>())} {
  log_->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
}

void Monitor::warn(std::string_view line) { log_->warn(line); }

void Monitor::committed(const Unit& unit) {
  counters_.deadLetters += unit.deadLetters.size();
  for (const DeadLetter& letter : unit.deadLetters) {
    if (!mayRepeat()) break;
    log_->warn("dead letter id={:?} code={} saga={:?} key={:?} type={:?} message={:?}", letter.id, letter.problem.code,
               letter.address.saga, letter.address.key, letter.message.type, letter.message.id);
  }
  for (const InstanceWrite& write : unit.instances) {
    const InstanceRow& row = write.row;
    if (row.status == Status::Stuck && !write.audit.empty() && write.audit.back().outcome == Outcome::Applied) {
      log_->error("instance stuck saga={:?} key={:?} state={:?}", row.address.saga, row.address.key, row.state);
    }
  }
  for (const auto& listener : listeners_) listener(unit);
}

void Monitor::breached(const Address& address, const effect::Breach& breach) {
  ++counters_.breaches[{address.saga, std::string{breach.deadline}}];
  log_->warn("deadline breached saga={:?} key={:?} deadline={:?} due={}", address.saga, address.key, breach.deadline,
             formatInstant(breach.dueAt));
}

void Monitor::breakerChanged(const std::string& service, bool isOpen) {
  warn(fmt::format("breaker {} service={:?}", isOpen ? "opened" : "closed", service));
}

void Monitor::troubled(const Problem& problem) {
  ++counters_.storeErrors;
  if (mayRepeat()) log_->error("store trouble code={} detail={:?}", problem.code, problem.message);
}

bool Monitor::mayRepeat() {
  constexpr int linesPerSecond = 50;
  if (const auto now = std::chrono::steady_clock::now(); now - secondBegan_ >= std::chrono::seconds{1}) {
    secondBegan_ = now;
    linesThisSecond_ = 0;
  }
  if (++linesThisSecond_ == linesPerSecond + 1) warn("more dead letters or store errors this second are only counted");
  return linesThisSecond_ <= linesPerSecond;
}

}  // namespace skald
