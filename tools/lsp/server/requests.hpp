#pragma once

#include "tools/lsp/server/wire.hpp"

namespace skald::lsp {

struct Session {
  Project project;
  bool takesSnippets = false;
  bool nestsSymbols = false;
};

/// It throws `Refused`, or an exception of the JSON library if the parameters are malformed.
using Answerer = Json (*)(Session& session, const Json& params);

/// Null for a method that the server does not have.
[[nodiscard]] Answerer answererOf(std::string_view method);
[[nodiscard]] Json capabilities();

}  // namespace skald::lsp
