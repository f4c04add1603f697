#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

namespace spdlog {
class logger;
}

namespace skald {

enum class LogLevel : std::uint8_t { Debug, Info, Warning, Error };
enum class LogFormat : std::uint8_t { Auto, Json, Text };  // `Auto` is text on a terminal, else JSON

struct LogOptions {
  LogLevel level = LogLevel::Info;
  LogFormat format = LogFormat::Auto;
};

/// Lines on standard error. Every value is quoted and escaped, so none can forge a line or steer a terminal.
/// No payload, header or secret belongs in one. Lines that nobody reads are dropped and counted.
class Log {
 public:
  /// One with empty text is left out.
  struct Field {
    std::string_view name;
    std::variant<std::string_view, std::uint64_t> value;
  };
  using Fields = std::initializer_list<Field>;

  Log();
  void configure(LogOptions options);

  [[nodiscard]] bool shows(LogLevel level) const { return level >= level_; }
  void write(LogLevel level, std::string_view message, Fields fields = {});
  /// For what can come in floods: writes only so many lines with this message a second. It must be a literal.
  void writeSome(LogLevel level, std::string_view message, Fields fields);

 private:
  struct Allowance {
    std::chrono::steady_clock::time_point began;
    int used = 0;
  };

  class Sink;

  void append(std::string& line, const Field& field) const;

  std::shared_ptr<Sink> sink_;
  std::shared_ptr<spdlog::logger> logger_;
  LogLevel level_ = LogLevel::Info;
  bool json_ = true;
  std::map<std::string_view, Allowance> allowances_;
};

}  // namespace skald
