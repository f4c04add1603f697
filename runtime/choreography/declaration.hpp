#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/result.hpp"
#include "runtime/core/time.hpp"

namespace skald::choreography {

inline constexpr std::size_t mostReactions = 1000;
inline constexpr std::size_t mostMessageTypes = 2000;

/// A position in `Declaration::messages`.
using TypeIndex = std::uint32_t;

struct MessageType {
  std::string name;
  std::string wireName;  ///< From `@name`, else the name.
  bool isCommand = false;
  std::string keyField;  ///< The wire name of the field that holds the key; empty if it has none.

  /// Whether `observed` means this type. It may be a .NET name, a URN or an exchange's name. Without `@name`, any
  /// namespace will do.
  [[nodiscard]] bool isCalled(std::string_view observed) const;
  bool operator==(const MessageType&) const = default;
};

struct Reaction {
  std::string service;
  bool optional = false;
  std::vector<TypeIndex> triggers;
  std::vector<TypeIndex> outcomes;
  bool allOutcomes = false;
  std::optional<Duration> within;

  [[nodiscard]] bool isTriggeredBy(TypeIndex type) const;
  [[nodiscard]] bool emits(TypeIndex type) const;
  /// In any letter case, with or without `_` and `-`, and after any namespace: `Shop.Billing` is `billing`.
  [[nodiscard]] bool isMadeBy(std::string_view application) const;
  bool operator==(const Reaction&) const = default;
};

/// Who reacts to what.
struct Declaration {
  std::string name;
  std::string doc;
  std::string key;
  std::vector<MessageType> messages;
  std::vector<TypeIndex> starts;
  std::vector<Reaction> reactions;
  std::vector<TypeIndex> ends;

  [[nodiscard]] std::optional<TypeIndex> typeCalled(std::string_view observed) const;
  [[nodiscard]] bool startsWith(TypeIndex type) const;
  [[nodiscard]] bool endsWith(TypeIndex type) const;
  [[nodiscard]] std::vector<std::string> namesOf(const std::vector<TypeIndex>& types) const;
  /// `publishes`, `sends`, or nothing if it emits nothing.
  [[nodiscard]] std::string_view verbOf(const Reaction& reaction) const;
  /// In order of first mention.
  [[nodiscard]] std::vector<std::string> services() const;
  bool operator==(const Declaration&) const = default;
};

using Declarations = std::vector<Declaration>;

/// `urn:message:Shop:Paid`, `Shop:Paid` and `Shop.Paid, Shop, Version=1` all give `Shop.Paid`.
[[nodiscard]] std::string plainTypeName(std::string_view observed);

[[nodiscard]] std::string encodeDeclarations(const Declarations& declarations);
/// Checks every index. The problem is `invalid_bytecode`.
[[nodiscard]] Result<Declarations> decodeDeclarations(std::string_view bytes);

}  // namespace skald::choreography
