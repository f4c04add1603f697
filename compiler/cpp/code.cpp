#include "compiler/cpp/code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace skald::compiler::cpp {
namespace {

struct FormSpelling {
  std::string_view type;
  std::string_view box;
  std::string_view unbox;
};

const FormSpelling& spellingOf(Form form) {
  static constexpr std::array<FormSpelling, 4> spellings{{{"Value", "", ""},
                                                          {"bool", "boolean", "asBool"},
                                                          {"std::int64_t", "integer", "asInt"},
                                                          {"Decimal", "decimal", "asDecimal"}}};
  return spellings.at(static_cast<std::size_t>(form));
}

// For readers, and for compilers, which bound the nesting of brackets.
constexpr std::uint32_t deepestExpression = 6;

}  // namespace

Form formOf(model::TypeKind kind) {
  if (kind == model::TypeKind::Bool) return Form::Bool;
  if (kind == model::TypeKind::Int) return Form::Int;
  return kind == model::TypeKind::Decimal ? Form::Decimal : Form::Boxed;
}

std::string_view typeOf(Form form) { return spellingOf(form).type; }
std::string_view borrowedTypeOf(Form form) { return form == Form::Boxed ? "const Value&" : typeOf(form); }

void append(Lines& lines, Lines more) {
  if (lines.empty()) return lines.swap(more);
  std::ranges::move(more, std::back_inserter(lines));
}

Code convert(Code code, Form form) {
  if (code.form == form) return code;
  if (code.form != Form::Boxed) {
    code.text = fmt::format("Value::{}({})", spellingOf(code.form).box, code.text);
    code.needsParentheses = false;
  }
  if (form != Form::Boxed) code.text = fmt::format("{}.{}()", code.operand(), spellingOf(form).unbox);
  code.form = form;
  code.needsParentheses = code.mayBeUnassigned = false;
  return code;
}

void use(Lines& lines, std::string_view prefix, Code code, std::string_view suffix, std::uint32_t source) {
  append(lines, std::move(code.before));
  const bool mayFail = code.failsAt != 0;
  lines.push_back({fmt::format("{}{}{}", prefix, code.text, suffix), mayFail ? code.failsAt : source, mayFail});
}

Code Composer::stored(Code code, std::uint32_t source) {
  Code variable{.text = temporary(), .form = code.form, .mayBeUnassigned = code.mayBeUnassigned};
  const std::string declaration = fmt::format("const {} {} = ", typeOf(code.form), variable.text);
  use(variable.before, declaration, std::move(code), ";", source);
  return variable;
}

Code Composer::sequence(std::span<Code> operands, std::uint32_t source) {
  std::size_t lastActive = 0;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    Code& operand = operands[index];
    if (operand.depth >= deepestExpression) operand = stored(std::move(operand), source);
    if (operand.failsAt != 0 || !operand.before.empty()) lastActive = index;
  }
  Code whole;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    Code& operand = operands[index];
    if (operand.failsAt != 0 && (index < lastActive || operand.failsAt != source)) {
      operand = stored(std::move(operand), source);
    }
    append(whole.before, std::exchange(operand.before, {}));
    whole.failsAt = std::max(whole.failsAt, operand.failsAt);
    whole.depth = std::max(whole.depth, operand.depth + 1);
  }
  return whole;
}

Code Composer::call(std::string_view head, std::vector<Code> operands, std::string_view tail, Form form,
                    std::uint32_t source) {
  Code whole = sequence(operands, source);
  whole.text = head;
  std::string_view separator;
  for (const Code& operand : operands) whole.text.append(std::exchange(separator, ", ")).append(operand.text);
  whole.text += tail;
  whole.form = form;
  whole.failsAt = source;
  return whole;
}

Code Composer::choose(Code condition, Code whenTrue, Code whenFalse, std::uint32_t source) {
  const auto isSimple = [&](const Code& side) {
    return side.before.empty() && side.depth < deepestExpression && (side.failsAt == 0 || side.failsAt == source);
  };
  if (!isSimple(whenTrue) || !isSimple(whenFalse)) {
    Code variable{.text = temporary(), .form = whenTrue.form};
    Lines& lines = variable.before;
    lines.push_back({fmt::format("{} {}{{}};", typeOf(variable.form), variable.text), source});
    use(lines, "if (", std::move(condition), ") {", source);
    use(lines, variable.text + " = ", std::move(whenTrue), ";", source);
    lines.push_back({"} else {", source});
    use(lines, variable.text + " = ", std::move(whenFalse), ";", source);
    lines.push_back({"}", source});
    return variable;
  }
  Code whole = sequence({&condition, 1}, source);
  if (whenFalse.text == "false") {
    whole.text = fmt::format("{} && {}", condition.operand(), whenTrue.operand());
  } else if (whenTrue.text == "true") {
    whole.text = fmt::format("{} || {}", condition.operand(), whenFalse.operand());
  } else {
    whole.text = fmt::format("{} ? {} : {}", condition.operand(), whenTrue.operand(), whenFalse.operand());
  }
  whole.form = whenTrue.form;
  whole.failsAt = std::max({whole.failsAt, whenTrue.failsAt, whenFalse.failsAt});
  whole.depth = std::max({whole.depth, whenTrue.depth + 1, whenFalse.depth + 1});
  whole.needsParentheses = true;
  return whole;
}

std::string render(const Lines& lines, std::string_view file) {
  constexpr std::string_view elseIf = "} else if (";
  constexpr std::size_t widest = 120;
  std::string out;
  std::size_t depth = 0;
  std::size_t room = 0;       // left on the last line, for another statement from the same source line
  std::uint32_t counted = 0;  // the line that the compiler takes the next one for
  std::uint32_t noted = 0;    // what `line` is known to hold
  for (const Line& line : lines) {
    const bool closes = line.text.starts_with('}');
    const bool opens = line.text.ends_with('{');
    std::string text = line.text;
    if (line.mayFail && (closes || std::exchange(noted, line.source) != line.source)) {
      text.insert(closes ? elseIf.size() : 0, fmt::format("line = {}; ", line.source));
    }
    if (!opens && line.source + 1 == counted && text.size() < room) {
      out.back() = ' ';
      out += text + '\n';
      room -= text.size() + 1;
      continue;
    }
    if (line.source != 0 && line.source != counted) {
      out += fmt::format("#line {}{}\n", line.source, counted == 0 ? " " + stringLiteral(file) : "");
      counted = line.source;
    }
    if (closes) --depth;
    out.append(depth * 2, ' ').append(text).append("\n");
    // What followed an `if` with no braces would seem to belong to it.
    const bool endsLine = opens || closes || line.text.starts_with("if (");
    room = endsLine ? 0 : widest - std::min(widest, depth * 2 + text.size());
    ++counted;
    if (opens) ++depth;
    if (opens || closes) noted = 0;
  }
  return out;
}

}  // namespace skald::compiler::cpp
