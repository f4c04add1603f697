#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "compiler/lower/plan.hpp"
#include "runtime/core/versions.hpp"

namespace skald::verify {

/// One version of a saga.
struct Member {
  const compiler::Plan* plan = nullptr;
  ProgramPointer program;
};

/// Sagas that are searched together: one that the outside world starts, and those that it works with.
struct Cast {
  std::string lead;
  std::vector<Member> members;  ///< One version of each, the lead first.
  std::vector<Member> older;    ///< Lower versions of those.
  /// New instances take the first of `older`, and an operator may migrate them at any moment.
  bool migrates = false;

  [[nodiscard]] std::vector<Member> all() const;
};

using Names = std::set<std::string, std::less<>>;

/// The wire names of all that the saga can call, undo, send or publish.
[[nodiscard]] Names messagesFrom(const compiler::model::Model& model, const compiler::model::Saga& saga);

/// The highest version of `lead` and of each saga that works with it.
[[nodiscard]] Cast castAround(const compiler::model::Model& model, const std::string& lead,
                              std::span<const Member> hosted);

/// Enough casts for each of `wanted` to be in one. A saga that only other sagas start is searched as their child.
[[nodiscard]] std::vector<Cast> castsFor(const compiler::model::Model& model, const std::vector<std::string>& wanted,
                                         std::span<const Member> hosted);

}  // namespace skald::verify
