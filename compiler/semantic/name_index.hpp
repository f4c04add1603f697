#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/model/ids.hpp"

// What the checker notes for editors. A declaration is known by the span of its name.
namespace skald::compiler::semantic {

struct Mention {
  Span span;
  Span target;
  bool isLabel = false;  ///< The `a` of `{ a: 1 }`. In `{ a }` a second mention has the same span.

  auto operator<=>(const Mention&) const = default;
};

/// Where this name is written, the checker notes what could stand in its place.
inline constexpr std::string_view cursorName = "_skaldCursor";

struct BuiltIn {
  std::string name;
  std::string signature;  ///< `(int) -> string` if it is called, else its type.
};

struct Sight {
  bool seesGlobals = false;
  std::string library;  ///< The one that qualifies the name.
  std::vector<Span> declared;
  std::vector<BuiltIn> builtIns;
  std::optional<model::TypeId> wanted;
};

struct NameIndex {
  std::vector<Mention> mentions;                  ///< In no order, and with repeats.
  std::vector<std::pair<Span, Span>> namesakes;   ///< Declarations that work together because their names are equal.
  std::map<FileId, std::vector<FileId>> visible;  ///< The file itself, then all that it imports, nearest first.
  std::optional<Sight> sight;
};

}  // namespace skald::compiler::semantic
