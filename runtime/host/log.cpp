#include "runtime/host/log.hpp"

#include <poll.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <mutex>
#include <utility>

#include "runtime/core/json.hpp"

namespace skald {

/// Standard error, which may be a pipe that nobody reads. Its descriptor is shared with other programs, so it cannot be
/// made non-blocking.
class Log::Sink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  /// How many lines were dropped, once there is room to say so.
  std::uint64_t takeDropped() {
    const std::lock_guard lock{mutex_};
    return dropped_ > 0 && writeRest(0) && hasRoom(0) ? std::exchange(dropped_, 0) : 0;
  }

 private:
  static bool hasRoom(int milliseconds) {
    pollfd output{STDERR_FILENO, POLLOUT, 0};
    return ::poll(&output, 1, milliseconds) > 0;
  }

  /// A pipe that has any room takes `PIPE_BUF` bytes without blocking.
  bool writeRest(int milliseconds) {
    while (!rest_.empty() && hasRoom(milliseconds)) {
      const ssize_t written = ::write(STDERR_FILENO, rest_.data(), std::min<std::size_t>(rest_.size(), PIPE_BUF));
      if (written <= 0) break;
      rest_.erase(0, static_cast<std::size_t>(written));
    }
    return rest_.empty();
  }

  void sink_it_(const spdlog::details::log_msg& message) override {
    constexpr int patienceMilliseconds = 50;
    if (!writeRest(0)) {
      ++dropped_;
      return;
    }
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    rest_.assign(line.data(), line.size());
    writeRest(patienceMilliseconds);
  }

  void flush_() override {}

  std::string rest_;  // of the line that found no room
  std::uint64_t dropped_ = 0;
};

Log::Log() : sink_{std::make_shared<Sink>()}, logger_{std::make_shared<spdlog::logger>("skald", sink_)} {
  logger_->set_level(spdlog::level::debug);
  configure({});
}

void Log::configure(LogOptions options) {
  level_ = options.level;
  json_ = options.format == LogFormat::Auto ? ::isatty(STDERR_FILENO) == 0 : options.format == LogFormat::Json;
  logger_->set_pattern(json_ ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})" : "%Y-%m-%dT%H:%M:%S.%eZ %l %v",
                       spdlog::pattern_time_type::utc);
}

void Log::append(std::string& line, const Field& field) const {
  const auto* text = std::get_if<std::string_view>(&field.value);
  if (text != nullptr && text->empty()) return;
  line.append(json_ ? ",\"" : " ").append(field.name).append(json_ ? "\":" : "=");
  if (text == nullptr) {
    line += std::to_string(std::get<std::uint64_t>(field.value));
  } else if (json_) {
    appendJsonString(line, *text);
  } else {
    line += fmt::format("{:?}", *text);
  }
}

void Log::write(LogLevel level, std::string_view message, Fields fields) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  if (!shows(level)) return;
  if (const std::uint64_t dropped = sink_->takeDropped()) {
    write(std::max(level_, LogLevel::Warning), "lines were dropped", {{"count", dropped}});
  }
  std::string line{json_ ? "\"message\":" : message};
  if (json_) appendJsonString(line, message);
  for (const Field& field : fields) append(line, field);
  logger_->log(levels.at(static_cast<std::size_t>(level)), std::string_view{line});
}

void Log::writeSome(LogLevel level, std::string_view message, Fields fields) {
  constexpr int linesPerSecond = 50;
  if (!shows(level)) return;
  Allowance& allowance = allowances_[message];
  const auto now = std::chrono::steady_clock::now();
  if (now - allowance.began >= std::chrono::seconds{1}) allowance = {now};
  if (++allowance.used <= linesPerSecond) write(level, message, fields);
  if (allowance.used == linesPerSecond + 1) write(level, "more lines are left out this second", {{"like", message}});
}

}  // namespace skald
