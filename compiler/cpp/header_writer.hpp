#pragma once

#include "compiler/cpp/type_names.hpp"

namespace skald::compiler::cpp {

/// The enums and structs, each after what it holds, for inside their namespace. `sagas` has the highest version of
/// each.
[[nodiscard]] std::string writeStructs(const model::Model& model, const Vocabulary& vocabulary,
                                       const std::vector<const model::Saga*>& sagas, const TypeNames& names);

}  // namespace skald::compiler::cpp
