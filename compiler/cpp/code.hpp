#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compiler/cpp/spelling.hpp"
#include "compiler/model/types.hpp"

namespace skald::compiler::cpp {

/// The C++ type that holds a value.
enum class Form : std::uint8_t { Boxed, Bool, Int, Decimal };

[[nodiscard]] Form formOf(model::TypeKind kind);
[[nodiscard]] std::string_view typeOf(Form form);
/// For a name that is only read.
[[nodiscard]] std::string_view borrowedTypeOf(Form form);

/// One line of C++. One that ends with `{` opens a block, and one that starts with `}` closes it.
struct Line {
  std::string text;
  std::uint32_t source = 0;  ///< The line that it comes from.
  bool mayFail = false;
};
using Lines = std::vector<Line>;

void append(Lines& lines, Lines more);

/// A C++ expression, and the statements that must run first.
struct Code {
  std::string text;
  Form form = Form::Boxed;
  /// The source line that a failure of `text` names, or 0 if it has neither failures nor effects. One C++ expression
  /// leaves its order open and has one line, so whatever would break either rule goes into `before`.
  std::uint32_t failsAt = 0;
  bool needsParentheses = false;
  bool mayBeUnassigned = false;  ///< A field of the data that holds `none` against its type until it is assigned.
  std::uint32_t depth = 0;
  Lines before;

  /// As the operand of an operator.
  [[nodiscard]] std::string operand() const { return needsParentheses ? "(" + text + ")" : text; }
};

[[nodiscard]] Code convert(Code code, Form form);
/// Adds the code's statements to `lines`, and then `prefix`, its text and `suffix` as one line.
void use(Lines& lines, std::string_view prefix, Code code, std::string_view suffix, std::uint32_t source);

/// Puts the expressions of one function together.
class Composer {
 public:
  explicit Composer(const Names& outer) : names{&outer} {}

  Names names;

  [[nodiscard]] std::string temporary() { return names.claim("t" + std::to_string(++temporaries_)); }
  /// Computes it once, into a variable.
  [[nodiscard]] Code stored(Code code, std::uint32_t source);
  /// Leaves the operands fit to be joined in one expression at `source`, in any order. Gives that expression with no
  /// text yet.
  [[nodiscard]] Code sequence(std::span<Code> operands, std::uint32_t source);
  /// `head`, the operands with commas between them, and `tail`. It may fail at `source`.
  [[nodiscard]] Code call(std::string_view head, std::vector<Code> operands, std::string_view tail, Form form,
                          std::uint32_t source);
  /// Computes only the side that the condition picks.
  [[nodiscard]] Code choose(Code condition, Code whenTrue, Code whenFalse, std::uint32_t source);

 private:
  std::uint32_t temporaries_ = 0;
};

/// With `#line`, and with the variable `line` kept at what a failure must name.
[[nodiscard]] std::string render(const Lines& lines, std::string_view file);

}  // namespace skald::compiler::cpp
