#include "runtime/host/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <array>

#include "runtime/core/json.hpp"

namespace skald {

Log::Log() : sink_{std::make_shared<spdlog::logger>("skald", std::make_shared<spdlog::sinks::stderr_sink_mt>())} {
  sink_->set_level(spdlog::level::debug);
  configure({});
}

void Log::configure(LogOptions options) {
  level_ = options.level;
  json_ = options.format == LogFormat::Auto ? ::isatty(STDERR_FILENO) == 0 : options.format == LogFormat::Json;
  sink_->set_pattern(json_ ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})" : "%Y-%m-%dT%H:%M:%S.%eZ %l %v",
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
  std::string line{json_ ? "\"message\":" : message};
  if (json_) appendJsonString(line, message);
  for (const Field& field : fields) append(line, field);
  sink_->log(levels.at(static_cast<std::size_t>(level)), std::string_view{line});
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
