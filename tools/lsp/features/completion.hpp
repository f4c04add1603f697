#pragma once

#include "tools/lsp/project/project.hpp"

namespace skald::lsp {

enum class OfferKind : std::uint8_t { Declared, Keyword, Method, Variable, Type, Library, File };

struct Offer {
  std::string label;
  OfferKind kind = OfferKind::Declared;
  SymbolKind symbolKind = SymbolKind::Local;  ///< If it is declared.
  std::string detail;
  std::string doc;
  std::string snippet;  ///< What to insert in place of the label, where the editor can.
};

struct Completion {
  Range range;
  std::vector<Offer> offers;  ///< The likeliest first.
};

[[nodiscard]] Completion complete(Project& project, const Document& document, Position position);

}  // namespace skald::lsp
