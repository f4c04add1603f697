#pragma once

#include <doctest/doctest.h>

#include <string>
#include <utility>
#include <vector>

#include "compiler/diagnostics/render.hpp"
#include "compiler/lower/lower.hpp"
#include "runtime/core/program_file.hpp"

namespace skald::testing {

using Edits = std::vector<std::pair<std::string, std::string>>;

inline const std::string loanSource = R"(
enum Risk { Low, High }
type Person { name: string, age: int }
event Applied { id: string, risk: Risk, person: Person }
event Withdrawn { id: string }
event Signed { id: string }
event Witnessed { id: string }
event Granted { id: string }
service bureau {
  command Score { id: string } returns Scored { points: int } rejects Unknown { }
  command Forget { id: string }
  command Audit { id: string }
}
saga Loan version 1 {
  key id: string
  data { risk: Risk, person: Person, points: int }
  start on Applied a { risk = a.risk  person = a.person  goto Scoring }
  state Scoring {
    call Score { id } undo Forget { id }
    on Scored s { points = s.points  goto Signing }
    on Unknown { goto Refused }
    defer Withdrawn
    after 1h { compensate to Refused }
  }
  state Signing {
    on all Signed, Witnessed { if points > 0 { publish Granted { id } }  goto Paid }
    on Withdrawn { compensate to Refused }
    after 9d { compensate to Refused }
  }
  success Paid
  failure Refused
})";

/// Replaces every occurrence, of which there must be one.
inline std::string edited(std::string text, const Edits& edits) {
  for (const auto& [before, after] : edits) {
    std::size_t position = text.find(before);
    REQUIRE_MESSAGE(position != std::string::npos, before);
    for (; position != std::string::npos; position = text.find(before, position + after.size())) {
      text.replace(position, before.size(), after);
    }
  }
  return text;
}

/// By way of a bytecode file, as a server has it.
inline Program programOf(const std::string& source) {
  const compiler::Compilation compilation = compiler::compileText(source);
  REQUIRE_MESSAGE(compilation.ok(), compiler::renderText(compilation.diagnostics, compilation.sources));
  return decodePrograms(encodePrograms(compiler::lower(compilation).value())).value().front();
}

/// A later version of the loan, with `head` at the top of the saga.
inline Program laterLoan(const std::string& head, const Edits& edits = {}, int version = 2) {
  return programOf(
      edited(edited(loanSource, edits), {{"version 1 {", "version " + std::to_string(version) + " { " + head}}));
}

}  // namespace skald::testing
