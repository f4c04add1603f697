#pragma once

#include <set>

#include "tools/lsp/project/snapshot.hpp"

namespace skald::lsp {

enum class TieKind : std::uint8_t {
  Same,     ///< Two declarations of one thing: a saga's versions, or a message in two files.
  Joint,    ///< Two things that must have one name, such as a key and the field that correlates by it.
  Wire,     ///< One name on the wire, which `@name` gives to either.
  Carried,  ///< A state or field of an old version, and the one that `migration` carries it over to.
};

/// Two declarations whose names make them work together.
struct Tie {
  TieKind kind;
  Span one;
  Span other;
  const model::Migration* migration = nullptr;
};

[[nodiscard]] std::vector<Tie> tiesOf(const Snapshot& snapshot);

/// The declaration and all that ties of the kinds up to `loosest` lead to.
[[nodiscard]] std::set<Span> tiedTo(Span declaration, const std::vector<Tie>& ties, TieKind loosest);

}  // namespace skald::lsp
