#include "runtime/choreography/declaration.hpp"

#include <algorithm>

#include "runtime/core/archive.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/program_file.hpp"
#include "runtime/core/unicode.hpp"

namespace skald::choreography {

void members(auto& archive, Is<MessageType> auto& type) {
  archive(type.name, type.wireName, type.isCommand, type.keyField);
}
void members(auto& archive, Is<Reaction> auto& one) {
  archive(one.service, one.optional, one.triggers, one.outcomes, one.allOutcomes, one.within);
}
void members(auto& archive, Is<Declaration> auto& one) {
  archive(one.name, one.doc, one.key, one.messages, one.starts, one.reactions, one.ends);
}

namespace {

constexpr std::string_view declarationsSignature = "SKCH\x01";

bool holdsType(const std::vector<TypeIndex>& types, TypeIndex type) {
  return std::ranges::find(types, type) != types.end();
}

std::string_view withoutNamespace(std::string_view name) { return name.substr(name.find_last_of(".+") + 1); }

bool isSound(const Declaration& declaration) {
  const auto known = [&](const std::vector<TypeIndex>& types) {
    return std::ranges::all_of(types, [&](TypeIndex type) { return type < declaration.messages.size(); });
  };
  const auto isSoundReaction = [&](const Reaction& one) {
    return known(one.triggers) && known(one.outcomes) &&
           (!one.within || (*one.within > Duration::zero() && inRange(*one.within)));
  };
  return !declaration.name.empty() && isUtf8(declaration.name) && declaration.name.find('\0') == std::string::npos &&
         declaration.reactions.size() <= mostReactions && declaration.messages.size() <= mostMessageTypes &&
         known(declaration.starts) && known(declaration.ends) &&
         std::ranges::all_of(declaration.reactions, isSoundReaction);
}

}  // namespace

std::string plainTypeName(std::string_view observed) {
  if (constexpr std::string_view urn = "urn:message:"; observed.starts_with(urn)) observed.remove_prefix(urn.size());
  std::string name{observed.substr(0, observed.find(','))};
  std::ranges::replace(name, ':', '.');
  return name;
}

bool MessageType::isCalled(std::string_view observed) const {
  const std::string plain = plainTypeName(observed);
  if (wireName == name) return foldName(withoutNamespace(plain)) == foldName(name);
  return plain == name || foldName(plain) == foldName(plainTypeName(wireName));
}

bool Reaction::isTriggeredBy(TypeIndex type) const { return holdsType(triggers, type); }
bool Reaction::emits(TypeIndex type) const { return holdsType(outcomes, type); }
bool Reaction::isMadeBy(std::string_view application) const {
  return application == service || foldName(withoutNamespace(application)) == foldName(service);
}

std::optional<TypeIndex> Declaration::typeCalled(std::string_view observed) const {
  auto found = std::ranges::find(messages, observed, &MessageType::wireName);
  if (found == messages.end()) {
    found = std::ranges::find_if(messages, [&](const MessageType& type) { return type.isCalled(observed); });
  }
  if (found == messages.end()) return std::nullopt;
  return static_cast<TypeIndex>(found - messages.begin());
}

bool Declaration::startsWith(TypeIndex type) const { return holdsType(starts, type); }
bool Declaration::endsWith(TypeIndex type) const { return holdsType(ends, type); }

std::vector<std::string> Declaration::namesOf(const std::vector<TypeIndex>& types) const {
  std::vector<std::string> names;
  names.reserve(types.size());
  for (const TypeIndex type : types) names.push_back(messages[type].name);
  return names;
}

std::string_view Declaration::verbOf(const Reaction& reaction) const {
  if (reaction.outcomes.empty()) return {};
  return messages[reaction.outcomes.front()].isCommand ? "sends" : "publishes";
}

std::vector<std::string> Declaration::services() const {
  std::vector<std::string> names;
  for (const Reaction& reaction : reactions) {
    if (std::ranges::find(names, reaction.service) == names.end()) names.push_back(reaction.service);
  }
  return names;
}

std::string encodeDeclarations(const Declarations& declarations) {
  std::string bytes{declarationsSignature};
  Saver{bytes}(declarations);
  appendChecksum(bytes);
  return bytes;
}

Result<Declarations> decodeDeclarations(std::string_view bytes) {
  const Problem damaged{"invalid_bytecode", "the choreographies are damaged; compile the source again"};
  if (!bytes.starts_with(declarationsSignature)) return damaged;
  Declarations declarations;
  try {
    Loader{bytes.substr(declarationsSignature.size())}(declarations);
  } catch (const CorruptBytes&) {
    return damaged;
  }
  if (encodeDeclarations(declarations) != bytes || !std::ranges::all_of(declarations, isSound)) return damaged;
  return declarations;
}

}  // namespace skald::choreography
