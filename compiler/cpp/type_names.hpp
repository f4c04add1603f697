#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/lower/vocabulary.hpp"

namespace skald::compiler::cpp {

/// What the types of a compilation are called in C++, and how their values are written.
class TypeNames {
 public:
  TypeNames(const model::Model& model, const Vocabulary& vocabulary, const std::vector<const model::Saga*>& sagas,
            std::string space);

  /// Inside the namespace.
  [[nodiscard]] const std::string& declared(model::TypeId type) const { return declared_.at(type); }
  [[nodiscard]] const std::string& declared(const model::Saga& saga) const { return sagas_.at(saga.name); }
  /// From anywhere.
  [[nodiscard]] std::string qualified(const std::string& name) const { return "::" + space_ + "::" + name; }
  /// Inside a struct of the namespace.
  [[nodiscard]] std::string spell(model::TypeId type) const;
  [[nodiscard]] std::string spell(const Value& value, model::TypeId type) const;
  /// The fields of a record, or the cases of an enum.
  [[nodiscard]] const std::vector<std::string>& members(model::TypeId type) const { return members_.at(type); }

 private:
  [[nodiscard]] std::string spellParts(const Value& value, model::TypeId type) const;

  const model::Model& model_;
  std::string space_;
  std::map<model::TypeId, std::string> declared_;
  std::map<std::string, std::string> sagas_;
  std::map<model::TypeId, std::vector<std::string>> members_;
};

/// Those that are safe as they are keep their names.
[[nodiscard]] std::vector<std::string> memberNames(const std::vector<std::string_view>& names);

template <class Rows>
[[nodiscard]] std::vector<std::string> memberNamesOf(const Rows& rows) {
  std::vector<std::string_view> names;
  names.reserve(rows.size());
  for (const auto& row : rows) names.emplace_back(row.name);
  return memberNames(names);
}

}  // namespace skald::compiler::cpp
