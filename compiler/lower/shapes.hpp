#pragma once

#include <map>
#include <vector>

#include "compiler/compile.hpp"
#include "compiler/model/runtime_types.hpp"
#include "runtime/core/program.hpp"

namespace skald::compiler {

/// Which of a program's types and messages stand for which of the model's.
struct Shapes {
  std::map<model::TypeId, TypeId> types;
  std::map<model::MessageId, MessageId> messages;
};

/// Copies types and messages into a program as they are asked for, so that they are numbered in order of first use.
class ShapeCollector {
 public:
  ShapeCollector(const Compilation& compilation, Program& program, Shapes& shapes)
      : compilation_{compilation}, model_{compilation.model}, program_{program}, shapes_{shapes} {}

  TypeId type(model::TypeId source) { return types_.of(source); }
  /// A command brings its replies.
  MessageId message(model::MessageId source);
  [[nodiscard]] RetryPolicy policy(model::PolicyId source) const;

 private:
  [[nodiscard]] model::PolicyId standardPolicy() const;

  const Compilation& compilation_;
  const model::Model& model_;
  Program& program_;
  Shapes& shapes_;
  model::RuntimeTypes types_{model_, program_, shapes_.types};
};

}  // namespace skald::compiler
