#include "tests/compiler/support.hpp"

namespace skald::compiler::testing {
namespace {

/// The value of an expression, as a string shows it.
std::string shown(const std::string& expression) {
  const Compilation compilation = compileText(R"(
    enum Tier { Basic, Gold }
    type Line { sku: string, quantity: int = 1, note: string? }
    const lines = [Line { sku: "tea", quantity: 3 }, Line { sku: "milk", note: "cold" }]
    const tags: set<string> = ["b", "a", "b"]
    const prices: map<string, decimal> = ["tea": 2]
    fn vat(net: decimal) -> decimal = net * 0.2
    const answer = "${)" + expression + "}\"");
  if (!compilation.ok()) return rendered(compilation);
  return std::string{std::ranges::find(compilation.model.constants, "answer", &model::Constant::name)->value.asText()};
}

}  // namespace

TEST_CASE("operators bind as documented") {
  CHECK(shown("1 + 2 * 3 - 4 - 1") == "2");
  CHECK(shown("-2 * -3 % 4") == "2");
  CHECK(shown("true || false && false") == "true");
  CHECK(shown("!true == false") == "true");
  CHECK(shown("false ? 1 : true ? 2 : 3") == "2");
  CHECK(shown(R"(prices["milk"] ?? 1 + 1 > 1)") == "true");
  CHECK(shown(R"(1 + 1 in [2] && "c" !in tags)") == "true");
  CHECK(shown("2 >= 2") == "true");
}

TEST_CASE("literals keep their exact value") {
  CHECK(shown("12.50") == "12.50");
  CHECK(shown("1_000") == "1000");
  CHECK(shown("-9223372036854775808") == "-9223372036854775808");
  CHECK(shown("1h30m == 1.5h && 1d == 24h && 250ms * 4 == 1s") == "true");
  CHECK(shown(R"("\"\u{e9}\u00e9\${x}$\\")") == R"("éé${x}$\)");
}

TEST_CASE("constants fold through functions, methods and optionals") {
  CHECK(shown("vat(10) + vat(vat(100))") == "6.00");
  CHECK(shown("7 / 2") == "3");
  CHECK(shown("7 / 2.0") == "3.5");
  CHECK(shown("Tier.Gold") == "Gold");
  CHECK(shown("lines.sum(line => line.quantity)") == "4");
  CHECK(shown("lines.filter(line => line.note != none).first()?.sku") == "milk");
  CHECK(shown("lines[0].note?.size() ?? -1") == "-1");
  CHECK(shown("lines.any(l => l.quantity > 2) && !lines.all(l => l.quantity > 2)") == "true");
  CHECK(shown("range(10).count(n => n % 3 == 0)") == "4");
  CHECK(shown(R"(tags.join("+"))") == "a+b");
  CHECK(shown(R"("skald".substring(1).upper())") == "KALD");
  CHECK(shown("round(2.345, 2) + 1.5.floor() + max(1, 0.5)") == "4.35");
  CHECK(shown("false && 1 / 0 == 1") == "false");
}

TEST_CASE("a policy's left-out settings have their defaults") {
  const Compilation compilation = compileText("policy once { immediate 1 }  policy long { backoff 1s, within 1h }");
  const auto named = [&](std::string_view name) {
    return *std::ranges::find(compilation.model.policies, name, &model::Policy::name);
  };
  CHECK(named("once").delayed == 0);
  CHECK(named("once").factor == 1);
  CHECK_FALSE(named("once").within);
  CHECK_FALSE(named("long").delayed);
  CHECK(named("persistent").within == std::chrono::hours{24});
}

}  // namespace skald::compiler::testing
