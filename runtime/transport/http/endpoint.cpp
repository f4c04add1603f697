#include "runtime/transport/http/endpoint.hpp"

#include <algorithm>
#include <boost/url/parse.hpp>
#include <cctype>

#include "runtime/core/unicode.hpp"

namespace skald {

Result<HttpEndpoint> parseEndpoint(std::string_view url) {
  const auto parsed = boost::urls::parse_uri(url);
  const auto scheme = parsed ? parsed->scheme_id() : boost::urls::scheme::none;
  const bool secure = scheme == boost::urls::scheme::https;
  if ((!secure && scheme != boost::urls::scheme::http) || parsed->encoded_host().empty()) {
    return Problem{"invalid_url", "must be a URL such as https://example.com/path, with other characters %-encoded"};
  }
  if (parsed->has_userinfo()) return Problem{"invalid_url", "cannot hold a password; send one with `headers`"};
  if (parsed->has_port() && parsed->port_number() == 0) return Problem{"invalid_url", "needs a port from 1 to 65535"};
  const std::uint16_t usualPort = secure ? 443 : 80;
  return HttpEndpoint{
      .secure = secure,
      .host = parsed->host_address(),
      .port = parsed->has_port() ? parsed->port_number() : usualPort,
      .authority = std::string{parsed->encoded_host_and_port()},
      .target = Secret{(parsed->encoded_path().empty() ? "/" : "") + std::string{parsed->encoded_target()}}};
}

std::optional<std::string_view> flawInHeader(std::string_view name, std::string_view value) {
  const auto fitsName = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  if (name.empty() || !std::ranges::all_of(name, fitsName)) return "is not a header's name";
  if (std::ranges::any_of(value, [](unsigned char c) { return std::iscntrl(c) != 0; })) {
    return "cannot hold a line break or a control character";
  }
  const std::string lower = lowerCase(name);
  for (const std::string_view own : {"host", "connection", "content-length", "content-type", "transfer-encoding"}) {
    if (lower == own) return "is set by Skald";
  }
  return std::nullopt;
}

}  // namespace skald
