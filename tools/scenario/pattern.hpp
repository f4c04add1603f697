#pragma once

#include <span>
#include <string>
#include <vector>

#include "tools/scenario/suite.hpp"

namespace skald::scenario {

/// Thrown by a line of a test that does not hold.
struct Mismatch {
  std::string message;
  std::vector<std::string> details;
};

/// Throws `Mismatch` if the expression fails.
[[nodiscard]] Value valueOf(const Suite& suite, model::ExprId expr, Instant now);

/// Some fields of a message or of a saga's data, with the values that a test wants there.
class WantedFields {
 public:
  struct Field {
    std::uint32_t position = 0;
    std::string name;
    model::TypeId type;
    Value value;
  };

  WantedFields(const Suite& suite, const model::Pattern& pattern, Instant now);
  /// Position 0 is the key.
  WantedFields(const Suite& suite, const model::Saga& saga, const std::vector<model::FieldValue>& data, Instant now);

  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
  [[nodiscard]] bool fit(std::span<const Value> found) const;
  /// One `total is 5, not 6` for each field that differs.
  [[nodiscard]] std::vector<std::string> differences(std::span<const Value> found) const;
  /// ` { total: 6 }`, or nothing if no field is wanted.
  [[nodiscard]] std::string text() const;

 private:
  const Suite& suite_;
  std::vector<Field> fields_;
};

/// `M { some fields }` with its values computed.
class MessagePattern {
 public:
  MessagePattern(const Suite& suite, const model::Pattern& pattern, Instant now)
      : suite_{suite}, type_{pattern.message}, wanted_{suite, pattern, now} {}

  [[nodiscard]] const std::string& name() const { return suite_.model().messages[type_].name; }
  [[nodiscard]] const std::string& wireName() const { return suite_.model().messages[type_].wireName; }
  [[nodiscard]] bool namesFields() const { return !wanted_.fields().empty(); }
  [[nodiscard]] bool fits(const Message& message) const;
  /// For a message of this type.
  [[nodiscard]] std::vector<std::string> differences(const Message& message) const;
  [[nodiscard]] std::string text() const { return name() + wanted_.text(); }

 private:
  const Suite& suite_;
  model::MessageId type_;
  WantedFields wanted_;
};

}  // namespace skald::scenario
