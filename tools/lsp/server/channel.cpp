#include "tools/lsp/server/channel.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "runtime/core/result.hpp"

namespace skald::lsp {
namespace {

constexpr std::size_t maxHeaderBytes = 4096;
constexpr std::size_t maxMessageBytes = std::size_t{128} << 20U;

[[noreturn]] void refuseFraming(const std::string& reason) {
  throw Refused{{"bad_framing", fmt::format("the input is not the Language Server Protocol: {}", reason)}};
}

std::size_t contentLengthIn(std::string header) {
  constexpr std::string_view name = "content-length:";
  for (char& byte : header) byte = static_cast<char>(std::tolower(static_cast<unsigned char>(byte)));
  const std::size_t field = header.find(name);
  const std::size_t digits = field == std::string::npos ? field : header.find_first_not_of(' ', field + name.size());
  std::size_t length = 0;
  if (digits == std::string::npos ||
      std::from_chars(header.data() + digits, header.data() + header.size(), length).ec != std::errc{}) {
    refuseFraming("a message has no Content-Length");
  }
  if (length > maxMessageBytes) refuseFraming(fmt::format("a message is larger than {} MiB", maxMessageBytes >> 20U));
  return length;
}

/// The code unit of the `\uXXXX` at this place, else 0.
unsigned escapedUnitAt(std::string_view json, std::size_t place) {
  unsigned unit = 0;
  if (place + 6 <= json.size() && json.substr(place, 2) == "\\u") {
    std::from_chars(json.data() + place + 2, json.data() + place + 6, unit, 16);
  }
  return unit;
}

}  // namespace

bool Channel::readMore() {
  std::array<char, 1U << 16U> chunk;
  const ssize_t count = TEMP_FAILURE_RETRY(::read(STDIN_FILENO, chunk.data(), chunk.size()));
  if (count > 0) buffer_.append(chunk.data(), static_cast<std::size_t>(count));
  return count > 0;
}

std::optional<std::string> Channel::receive() {
  constexpr std::string_view headerEnd = "\r\n\r\n";
  while (buffer_.find(headerEnd) == std::string::npos) {
    if (buffer_.size() > maxHeaderBytes) refuseFraming("a header does not end");
    if (!readMore()) return std::nullopt;
  }
  const std::size_t start = buffer_.find(headerEnd) + headerEnd.size();
  const std::size_t length = contentLengthIn(buffer_.substr(0, start));
  while (buffer_.size() < start + length) {
    if (!readMore()) return std::nullopt;
  }
  std::string body = buffer_.substr(start, length);
  buffer_.erase(0, start + length);
  return body;
}

bool Channel::hasInput(std::chrono::milliseconds patience) const {
  pollfd input{STDIN_FILENO, POLLIN};
  return !buffer_.empty() || ::poll(&input, 1, static_cast<int>(patience.count())) > 0;
}

void Channel::send(const std::string& body) {
  fmt::print("Content-Length: {}\r\n\r\n{}", body.size(), body);
  std::fflush(stdout);
}

void replaceLoneSurrogates(std::string& json) {
  const auto halfAt = [&](std::size_t place) { return escapedUnitAt(json, place) & 0xFC00U; };
  for (std::size_t place = json.find('\\'); place != std::string::npos; place = json.find('\\', place + 2)) {
    if (halfAt(place) == 0xD800 && halfAt(place + 6) == 0xDC00) {
      place += 6;
    } else if (halfAt(place) == 0xD800 || halfAt(place) == 0xDC00) {
      json.replace(place + 2, 4, "FFFD");
    }
  }
}

}  // namespace skald::lsp
