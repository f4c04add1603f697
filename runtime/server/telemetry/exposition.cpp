#include "runtime/server/telemetry/exposition.hpp"

#include <fmt/format.h>

namespace skald::server {
namespace {

std::string secondsIn(Duration time) { return fmt::to_string(std::chrono::duration<double>{time}.count()); }

void appendLabel(std::string& labels, std::string_view name, std::string_view value) {
  labels.append(labels.empty() ? "{" : ",").append(name).append("=\"");
  for (const char byte : value) {
    if (byte == '"' || byte == '\\' || byte == '\n') labels += '\\';
    labels += byte == '\n' ? 'n' : byte;
  }
  labels += '"';
}

}  // namespace

Exposition& Exposition::heading(std::string_view name, std::string_view type, std::string_view help) {
  name_ = name;
  text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  return *this;
}

void Exposition::line(std::string_view suffix, Labels labels, std::string_view bound, const std::string& value) {
  std::string list;
  for (const auto& [name, text] : labels) appendLabel(list, name, text);
  if (!bound.empty()) appendLabel(list, "le", bound);
  text_ += fmt::format("{}{}{}{} {}\n", name_, suffix, list, list.empty() ? "" : "}", value);
}

void Exposition::sample(Labels labels, std::uint64_t count) { line({}, labels, {}, std::to_string(count)); }
void Exposition::sample(Labels labels, Duration time) { line({}, labels, {}, secondsIn(time)); }

void Exposition::sample(Labels labels, const Histogram& times) {
  std::uint64_t total = 0;
  for (std::size_t bucket = 0; bucket <= Histogram::size; ++bucket) {
    total += times.counts()[bucket];
    const std::string bound = bucket < Histogram::size ? secondsIn(Duration{times.bounds().at(bucket)}) : "+Inf";
    line("_bucket", labels, bound, std::to_string(total));
  }
  line("_sum", labels, {}, fmt::to_string(times.seconds()));
  line("_count", labels, {}, std::to_string(total));
}

}  // namespace skald::server
