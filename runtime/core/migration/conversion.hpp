#pragma once

#include <optional>
#include <string>

#include "runtime/core/program.hpp"

// Taking values from the types of one program to those of another.

namespace skald {

/// A type together with its program.
struct TypeIn {
  const Program& program;
  TypeId id;

  const Type& operator*() const { return program.types[id]; }
  const Type* operator->() const { return &program.types[id]; }
  [[nodiscard]] TypeIn inner(TypeId other) const { return {program, other}; }
};

[[nodiscard]] inline TypeIn shapeOf(const Program& program, MessageId message) {
  return {program, program.messages[message].shape};
}

enum class Fit : std::uint8_t {
  Identical,  // the values need no conversion
  Lossless,   // fields and cases match by name; new fields need a default, `int` may become `decimal`, and `T` a `T?`
  Narrowing,  // also, fields of records may be left behind
  Wire,       // likewise as JSON, where names are wire names in any letter case
};

/// Why some value of `from` is no value of `to`, as in "`quantity` is new and has no default". Nothing if all are.
[[nodiscard]] std::optional<std::string> misfit(TypeIn from, TypeIn to, Fit fit);

/// A new field with no default is left as `none`. Throws `Failure` where the types do not fit in any other way.
[[nodiscard]] Value convertValue(const Value& value, TypeIn from, TypeIn to);

}  // namespace skald
