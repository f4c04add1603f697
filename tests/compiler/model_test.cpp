#include "tests/compiler/support.hpp"

namespace skald::compiler::testing {
namespace {

const std::string orderSource = R"(
const patience = 1h
type Line { sku: string, quantity: int }
/// An order
/// is placed.
event Placed { orderId: string, lines: list<Line> }
event Scanned { code: string }
event Blocked { customerId: string }
event Paid { orderId: string }
service mail { command Notify { sizes: list<int> } }
saga Order {
  key orderId: string
  data { tracking: string? unique, customerId: string? indexed }
  correlate Scanned e by tracking == e.code
  correlate Blocked e by e.customerId == customerId
  ignore Scanned, Blocked, Paid
  start on Placed { goto Open }
  state Open { send Notify { sizes: [2, -1] }  after patience { goto Done } }
  success Done
}
)";

std::string edited(std::string_view before, std::string_view after) {
  std::string text = orderSource;
  return text.replace(text.find(before), before.size(), after);
}

std::string fingerprintOf(const std::string& text, const std::string& path = "order.saga") {
  const Compilation compilation = compileText(text, path);
  REQUIRE_MESSAGE(compilation.ok(), rendered(compilation));
  return compilation.model.sagas.begin()->fingerprint;
}

model::Missing missingFor(const std::string& text, std::string_view message) {
  const model::Model model = compileText(text).model;
  return std::ranges::find(
             model.sagas.begin()->routes, message,
             [&](const model::Route& route) -> std::string_view { return model.messages[route.message].name; })
      ->missing;
}

}  // namespace

TEST_CASE("a fingerprint disregards all that a saga does not depend on") {
  const std::string original = fingerprintOf(orderSource);
  CHECK(fingerprintOf(orderSource, "elsewhere/renamed.saga") == original);
  CHECK(fingerprintOf(edited("success Done", "/* end */ success\r\n\tDone")) == original);
  CHECK(fingerprintOf(edited("string, quantity: int", "string quantity: int,")) == original);
  CHECK(fingerprintOf(edited("[2, -1]", "[2, -1,]")) == original);
  CHECK(fingerprintOf(edited("const patience = 1h", "") + "const patience = 1h") == original);
  CHECK(fingerprintOf(edited("command Notify", "command Unused { } command Notify")) == original);
  CHECK(fingerprintOf(orderSource + R"(event Other { }  test "t" { advance 1h })") == original);
}

TEST_CASE("a fingerprint changes with the saga and with all that it uses") {
  const std::string original = fingerprintOf(orderSource);
  CHECK(fingerprintOf(edited("[2, -1]", "[2 -1]")) != original);
  CHECK(fingerprintOf(edited("1h", "2h")) != original);
  CHECK(fingerprintOf(edited("quantity: int", "quantity: decimal")) != original);
  CHECK(fingerprintOf(edited("service mail", "service post")) != original);
  CHECK(fingerprintOf(edited("service mail", "service mail retry retry.never")) != original);
  CHECK(fingerprintOf(edited("event Paid", "@name(\"Shop.Paid\") event Paid")) != original);
}

TEST_CASE("a fingerprint stays the same from release to release, since stores keep it") {
  CHECK(fingerprintOf(orderSource) == "2328477ad586f45b");
}

TEST_CASE("what happens to a message with no instance depends on how it is routed") {
  CHECK(missingFor(orderSource, "Placed") == model::Missing::Reject);
  CHECK(missingFor(orderSource, "Paid") == model::Missing::Defer);
  CHECK(missingFor(orderSource, "Scanned") == model::Missing::Defer);
  CHECK(missingFor(orderSource, "Blocked") == model::Missing::Ignore);
  CHECK(missingFor(edited("key orderId: string", "key orderId: string reusable"), "Paid") == model::Missing::Reject);
  CHECK(missingFor(edited("start on", "missing Paid ignore  start on"), "Paid") == model::Missing::Ignore);
}

TEST_CASE("doc comments reach the model") {
  const model::Model model = compileText(orderSource).model;
  CHECK(std::ranges::find(model.messages, "Placed", &model::Message::name)->doc == "An order\nis placed.");
  CHECK(std::ranges::find(model.messages, "Paid", &model::Message::name)->doc == "");
}

TEST_CASE("a file with a bad line or a missing brace still gives a model of the rest") {
  for (const std::string& text : {edited("goto Done", "goto"), edited("Done\n}", "Done")}) {
    const Compilation compilation = compileText(text);
    CHECK(compilation.diagnostics.size() == 1);
    REQUIRE(compilation.model.sagas.size() == 1);
    CHECK(compilation.model.sagas.begin()->states.size() == 3);
  }
}

}  // namespace skald::compiler::testing
