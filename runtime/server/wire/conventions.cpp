#include "runtime/server/wire/conventions.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <boost/url/pct_string_view.hpp>
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>

#include "runtime/core/unicode.hpp"
#include "runtime/core/uuid.hpp"

namespace skald::server {

bool isApplicationHeader(std::string_view name) {
  constexpr std::array<std::string_view, 13> prefixes{
      "mt-",      "nservicebus.", "servicecontrol.", "$.",      "skald-",        "cloudevents", "x-death",
      "x-dotnet", "x-delivery-",  "x-first-death-",  "x-delay", "x-last-death-", "x-opt-"};
  constexpr std::array<std::string_view, 14> names{"traceparent",   "tracestate",      "content_type", "content-type",
                                                   "publishid",     "messageid",       "requestid",    "cc",
                                                   "correlationid", "conversationid",  "initiatorid",  "diagnostic-id",
                                                   "bcc",           "x-acquired-count"};
  const std::string lower = lowerCase(name);
  return std::ranges::count(names, lower) == 0 &&
         std::ranges::none_of(prefixes, [&](std::string_view prefix) { return lower.starts_with(prefix); });
}

std::string guidOf(std::string_view text) {
  if (text.empty()) return {};
  if (const auto uuid = Uuid::parse(text)) return uuid->text();
  return to_string(boost::uuids::name_generator_sha1{boost::uuids::ns::oid()}(text.data(), text.size()));
}

std::string formatNServiceBusTime(Instant time) {
  const auto second = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{:%Y-%m-%d %H:%M:%S}:{:06} Z", fmt::gmtime(second.time_since_epoch().count()),
                     (time - second).count());
}

std::optional<Instant> parseNServiceBusTime(std::string_view text) {
  if (text.size() != std::string_view{"2026-03-04 05:06:07:123456 Z"}.size()) return std::nullopt;
  return parseInstant(fmt::format("{}T{}.{}Z", text.substr(0, 10), text.substr(11, 8), text.substr(20, 6)));
}

BusAddress BusAddress::parse(std::string_view address) {
  const std::string_view path = address.substr(0, address.find('?'));
  const std::string options = lowerCase(address.substr(path.size()));
  const std::size_t authority = path.find("://");
  std::string_view name = path.substr(path.find(':') + 1);
  if (authority != std::string_view::npos)
    name = path.rfind('/') > authority + 2 ? path.substr(path.rfind('/') + 1) : "";
  const auto escaped = boost::urls::make_pct_string_view(name);
  return {.name = escaped ? escaped->decode() : std::string{name},
          .isQueue = path.starts_with("queue:"),
          .isTemporary = options.find("temporary=true") != std::string::npos ||
                         options.find("autodelete=true") != std::string::npos};
}

}  // namespace skald::server
