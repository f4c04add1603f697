#include "runtime/server/known_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/json.hpp"
#include "runtime/core/spelling.hpp"
#include "runtime/core/unicode.hpp"

namespace skald::server {

std::string knownName(const std::vector<std::string>& known, const std::string& written, std::string_view kind,
                      std::string_view place) {
  auto found = std::ranges::find(known, written);
  if (found == known.end()) found = std::ranges::find(known, foldName(written), foldName);
  if (found != known.end()) return *found;
  ClosestName closest{written};
  for (const std::string& name : known) closest.consider(name);
  const std::string help = !closest.best().empty() ? fmt::format("; did you mean `{}`?", closest.best())
                           : known.empty()         ? ""
                                                   : fmt::format("; they have: {}", fmt::join(known, ", "));
  throw Refused{
      {"invalid_config", fmt::format("{}: the hosted sagas have no {} `{}`{}", place, kind, excerptOf(written), help)}};
}

std::string knownEvent(const Catalog& catalog, const std::string& written, std::string_view place, bool orReply) {
  std::vector<std::string> names{"Fault"};
  for (const auto& [name, topic] : catalog.topics()) {
    const bool fits = topic.kind == MessageKind::Event || (orReply && topic.kind == MessageKind::Reply);
    if (fits && name != "Fault") names.push_back(name);
  }
  const Catalog::Topic* topic = catalog.topic(written);
  return knownName(names, topic != nullptr ? topic->wireName : written, "event", place);
}

}  // namespace skald::server
