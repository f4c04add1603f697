#include <fmt/format.h>

#include <charconv>

#include "compiler/source/unicode.hpp"
#include "compiler/syntax/builder.hpp"

namespace skald::compiler::syntax {
namespace {

template <class Number>
std::optional<Number> parseNumber(std::string_view digits, int base = 10) {
  Number number{};
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  return error == std::errc{} && stop == digits.data() + digits.size() ? std::optional{number} : std::nullopt;
}

std::optional<Value> numberValue(std::size_t type, std::string text) {
  std::erase(text, '_');
  if (type == Grammar::INTEGER) {
    if (const auto number = parseNumber<std::int64_t>(text)) return Value::integer(*number);
  } else if (type == Grammar::DECIMAL) {
    if (const auto number = Decimal::parse(text)) return Value::decimal(*number);
  } else if (type == Grammar::DURATION) {
    if (const auto duration = parseDuration(text)) return Value::duration(*duration);
  }
  return std::nullopt;
}

ast::Expr literalOf(Span span, Value value) {
  return {.kind = ast::ExprKind::Literal, .span = span, .value = std::move(value)};
}

}  // namespace

ast::Expr Builder::literal(const Token* token) {
  const Span span = tokens_.spanOf(token);
  const std::size_t type = token->getType();
  if (type == Grammar::NONE) return literalOf(span, {});
  if (type == Grammar::TRUE_WORD || type == Grammar::FALSE_WORD) {
    return literalOf(span, Value::boolean(type == Grammar::TRUE_WORD));
  }
  if (auto value = numberValue(type, std::string{tokens_.textOf(token)})) return literalOf(span, std::move(*value));
  if (type == Grammar::BAD_NUMBER) {
    tokens_.report({.code = Code::BadLiteral,
                    .span = span,
                    .message = fmt::format("`{}` is neither a number nor a duration", tokens_.textOf(token)),
                    .help = "a duration has the units `ms`, `s`, `m`, `h` and `d`, as in `1h30m`"});
  } else if (type == Grammar::DURATION) {
    tokens_.report({.code = Code::BadLiteral, .span = span, .message = "this duration is too long or too precise"});
  } else {
    tokens_.report({.code = Code::BadLiteral,
                    .span = span,
                    .message = "this number has too many digits",
                    .help = "an `int` holds 64 bits, and a `decimal` such as `10.0` holds 36 digits"});
  }
  return {.span = span};
}

std::uint32_t Builder::smallNumber(const Token* token, std::uint32_t least) {
  constexpr std::int64_t most = INT32_MAX;
  const std::optional<Value> number = numberValue(Grammar::INTEGER, std::string{tokens_.textOf(token)});
  if (number && number->asInt() >= least && number->asInt() <= most) return static_cast<std::uint32_t>(number->asInt());
  tokens_.report({.code = Code::BadLiteral,
                  .span = tokens_.spanOf(token),
                  .message = fmt::format("this number must be between {} and {}", least, most)});
  return least;
}

std::string Builder::unescape(const Token* token) {
  constexpr std::string_view written = "nrt\"'\\$";
  constexpr std::string_view meant = "\n\r\t\"'\\$";
  std::string_view escape = tokens_.textOf(token).substr(1);
  if (escape.size() == 1 && written.find(escape) != std::string_view::npos) return {meant[written.find(escape)]};
  if (escape.starts_with('u')) {
    escape = escape.ends_with('}') ? escape.substr(2, escape.size() - 3) : escape.substr(1);
    const auto codePoint = parseNumber<std::int32_t>(escape, 16);
    if (auto encoded = codePoint ? encodeUtf8(*codePoint) : std::nullopt) return *encoded;
  }
  tokens_.report({.code = Code::BadLiteral,
                  .span = tokens_.spanOf(token),
                  .message = fmt::format("`{}` stands for no character", tokens_.textOf(token)),
                  .help = R"(the escapes are `\n`, `\r`, `\t`, `\"`, `\\`, `\$` and `\u{1F4E6}`)"});
  return {};
}

ast::Expr Builder::string(Grammar::StringContext* context) {
  ast::Expr whole{.kind = ast::ExprKind::Interpolation, .span = spanOf(context)};
  std::string text;
  const auto endText = [&] {
    if (!text.empty()) whole.operands.push_back(literalOf(whole.span, Value::string(std::exchange(text, {}))));
  };
  for (antlr4::tree::ParseTree* child : context->children) {
    if (auto* terminal = dynamic_cast<Terminal*>(child)) {
      const Token* token = terminal->getSymbol();
      if (token->getType() == Grammar::TEXT) text += tokens_.textOf(token);
      if (token->getType() == Grammar::ESCAPE) text += unescape(token);
    } else {
      endText();
      whole.operands.push_back(expression(static_cast<Grammar::ExpressionContext*>(child)));
    }
  }
  if (whole.operands.empty()) return literalOf(whole.span, Value::string(text));
  endText();
  return measured(std::move(whole));
}

ast::Name Builder::plainString(Grammar::StringContext* context) {
  const ast::Expr expr = string(context);
  if (expr.kind == ast::ExprKind::Literal) return {std::string{expr.value.asText()}, expr.span};
  tokens_.report({.code = Code::BadLiteral,
                  .span = expr.span,
                  .message = "this string is fixed text, so it cannot hold `${...}`",
                  .help = R"(write `\${` to keep it as text)"});
  return {"", expr.span};
}

}  // namespace skald::compiler::syntax
