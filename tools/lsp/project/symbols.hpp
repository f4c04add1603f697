#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/analyse.hpp"

namespace skald::lsp {

namespace model = compiler::model;

enum class SymbolKind : std::uint8_t {
  Saga,
  Choreography,
  Service,
  Event,
  Command,
  Reply,
  Record,
  Enum,
  Constant,
  Function,
  Policy,
  State,
  Deadline,
  Action,
  Slot,
  Field,
  EnumCase,
  Local,
};

/// Something that has a name. It points into its analysis.
struct Symbol {
  SymbolKind kind;
  const model::Declared* declared;
  std::string signature;  ///< As it would be declared, without a body.
  const model::Declared* owner = nullptr;
  std::optional<model::TypeId> type;  ///< That it has or declares.

  [[nodiscard]] const std::string& name() const { return declared->name; }
  [[nodiscard]] compiler::Span span() const { return declared->span; }
};

/// Sorted by span.
[[nodiscard]] std::vector<Symbol> symbolsOf(const compiler::Analysis& analysis);

}  // namespace skald::lsp
