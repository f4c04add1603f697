#pragma once

#include <nlohmann/json.hpp>

#include "tools/lsp/project/project.hpp"

// The protocol's JSON for the values that several messages share.
namespace skald::lsp {

using Json = nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Position, line, character)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, start, end)

/// Turns the spans of a snapshot into the editor's places.
struct Places {
  Project& project;
  const Snapshot& snapshot;

  [[nodiscard]] Json range(Span span) const { return project.rangeOf(snapshot, span); }
  [[nodiscard]] Json location(Span span) const;
  [[nodiscard]] Json textEdit(const Edit& edit) const;
  [[nodiscard]] Json workspaceEdit(const std::vector<Edit>& edits) const;
  [[nodiscard]] Json diagnostic(const compiler::Diagnostic& diagnostic) const;
};

void sendMessage(Json message);
void notify(const std::string& method, Json params);

}  // namespace skald::lsp
