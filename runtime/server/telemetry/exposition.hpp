#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/host/counters.hpp"

namespace skald::server {

/// Writes Prometheus's text format: a heading, then that metric's samples.
class Exposition {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  Exposition& counter(std::string_view name, std::string_view help) { return heading(name, "counter", help); }
  Exposition& gauge(std::string_view name, std::string_view help) { return heading(name, "gauge", help); }
  Exposition& histogram(std::string_view name, std::string_view help) { return heading(name, "histogram", help); }

  void sample(Labels labels, std::uint64_t count);
  void sample(Labels labels, Duration time);
  void sample(Labels labels, const Histogram& times);

  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  Exposition& heading(std::string_view name, std::string_view type, std::string_view help);
  void line(std::string_view suffix, Labels labels, std::string_view bound, const std::string& value);

  std::string text_;
  std::string_view name_;
};

}  // namespace skald::server
