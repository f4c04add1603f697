#include "runtime/server/json/json_mistake.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace skald::server {
namespace {

/// Builds nothing, and keeps the first error.
struct MistakeListener : nlohmann::detail::json_sax_acceptor<nlohmann::json> {
  bool parse_error(std::size_t bytesRead, const std::string&, const nlohmann::json::exception& error) {
    offset = bytesRead - 1;
    // It reads: [its code] its own position - the cause; last read: any amount of the input
    std::string_view text = error.what();
    text = text.substr(0, std::min(text.find("; last read"), text.find(" parsing '")));
    const std::size_t dash = text.find(" - ");
    cause = text.substr(dash != std::string_view::npos ? dash + 3 : text.find("] ") + 2);
    return false;
  }

  std::size_t offset = 0;
  std::string cause;
};

}  // namespace

std::optional<Problem> findJsonMistake(std::string_view whole, std::string_view part) {
  MistakeListener listener;
  if (nlohmann::json::sax_parse(part, &listener)) return std::nullopt;
  const std::string_view before{whole.begin(), part.begin() + std::min(listener.offset, part.size())};
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const auto characters = std::ranges::count_if(line, [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; });
  return Problem{"invalid_json", fmt::format("malformed JSON at line {}, column {}: {}",
                                             std::ranges::count(before, '\n') + 1, characters + 1, listener.cause)};
}

}  // namespace skald::server
