#pragma once

#include <map>
#include <vector>

#include "compiler/model/model.hpp"
#include "runtime/core/program.hpp"

namespace skald::compiler::model {

/// `None` for an optional.
[[nodiscard]] Kind runtimeKind(TypeKind kind);

/// Copies types into a program as they are asked for, so that they are numbered in order of first use.
class RuntimeTypes {
 public:
  using Ids = std::map<TypeId, skald::TypeId>;

  RuntimeTypes(const Model& model, Program& program, Ids& ids) : model_{model}, program_{program}, ids_{ids} {}

  skald::TypeId of(TypeId source);

 private:
  skald::TypeId reserve(TypeId source);
  skald::Type describe(TypeId source);
  skald::Field describe(const Field& field);

  const Model& model_;
  Program& program_;
  Ids& ids_;
  std::vector<TypeId> reserved_;
  std::size_t described_ = 0;
};

}  // namespace skald::compiler::model
