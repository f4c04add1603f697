#pragma once

#include <span>
#include <string>

#include "compiler/compile.hpp"
#include "runtime/core/program.hpp"

namespace skald::compiler::cpp {

/// The saga that a program was lowered from.
[[nodiscard]] const model::Saga& sagaOf(const model::Model& model, const Program& program);

/// C++ that defines `programs()` in the namespace `skald::native::SPACE`: these programs, with their guards and
/// handlers as native functions. It needs "runtime/native/handlers.hpp", and its `#line` marks outlast it. The programs
/// are those of `lower`, which any with no saga may follow.
[[nodiscard]] std::string writePrograms(const Compilation& compilation, std::span<const Program> programs,
                                        std::string_view space);

}  // namespace skald::compiler::cpp
