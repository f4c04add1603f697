#pragma once

#include "compiler/syntax/concrete.hpp"
#include "compiler/syntax/tokens.hpp"

namespace skald::compiler::syntax {

/// `file` must have been parsed without errors.
[[nodiscard]] concrete::Document buildConcrete(const Tokens& tokens, std::string_view text, Grammar::FileContext* file);

}  // namespace skald::compiler::syntax
