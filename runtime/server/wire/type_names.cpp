#include "runtime/server/wire/type_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "runtime/core/unicode.hpp"

namespace skald::server {
namespace {

constexpr std::string_view urnPrefix = "urn:message:";

/// Where the type's own name begins. The arguments of a generic type come after it.
std::size_t startOfOwnName(std::string_view fullName) {
  const std::size_t dot = fullName.substr(0, fullName.find('[')).rfind('.');
  return dot == std::string_view::npos ? 0 : dot + 1;
}

std::string withColon(std::string_view fullName) {
  std::string name{fullName};
  if (const std::size_t start = startOfOwnName(name); start > 0) name[start - 1] = ':';
  return name;
}

}  // namespace

std::string fullNameOf(std::string_view written, std::string_view space) {
  if (written.starts_with(urnPrefix)) written.remove_prefix(urnPrefix.size());
  const std::size_t arguments = written.find('[');
  if (written.find(',') < arguments) written = written.substr(0, written.find(','));
  std::string name{trimSpace(written)};
  if (const std::size_t colon = name.find(':'); colon < arguments && colon < name.size()) name[colon] = '.';
  return startOfOwnName(name) > 0 || space.empty() ? name : fmt::format("{}.{}", space, name);
}

std::string urnOf(std::string_view fullName) { return std::string{urnPrefix} + withColon(fullName); }

std::string exchangeOf(std::string_view fullName, BusWire wire) {
  if (wire == BusWire::CloudEvents) return std::string{fullName};
  std::string name = withColon(fullName);
  if (const std::size_t nested = name.rfind('+'); nested != std::string::npos && wire == BusWire::NServiceBus) {
    const std::size_t start = startOfOwnName(fullName);
    return nested < start ? name : name.erase(start, nested + 1 - start);
  }
  std::ranges::replace(name, '+', '-');
  for (const std::string_view bracket : {"[[", "]]"}) boost::algorithm::replace_all(name, bracket, "--");
  boost::algorithm::replace_all(name, "],[", "::");
  return name;
}

std::string faultNameOf(std::string_view fullName) {
  return fmt::format("MassTransit.Fault[[{}]]", withColon(fullName));
}

}  // namespace skald::server
