#include "runtime/core/json.hpp"

#include <nlohmann/json.hpp>

#include "runtime/core/limits.hpp"
#include "tests/core/fixtures.hpp"
#include "tests/support/seeds.hpp"

namespace skald::testing {
namespace {

struct JsonShapes {
  Program program;
  TypeId whole = addScalar(program, Kind::Int);
  TypeId text = addScalar(program, Kind::String);
  TypeId decimal = addScalar(program, Kind::Decimal);
  TypeId timestamp = addScalar(program, Kind::Timestamp);
  TypeId json = addScalar(program, Kind::Json);
  TypeId tier = addTier(program);
  TypeId line = addRecord(program, "Line", {{.name = "sku", .type = text}, {"quantity", "", whole, num(1)}});
  TypeId order = addRecord(program, "Order",
                           {{.name = "orderId", .type = text},
                            {"lines", "", addCollection(program, Kind::List, line), listOf({})},
                            {"größe", "", addScalar(program, Kind::Int, true), num(5)}});

  /// The value as Skald writes it, or the problem.
  std::string echo(TypeId type, std::string_view input) const {
    const auto value = decodeJson(program, type, input);
    if (!value) return value.problem().message;
    std::string out;
    appendJson(out, program, type, *value);
    return out;
  }
};

}  // namespace

TEST_CASE_FIXTURE(JsonShapes, "fields match in any spelling, and defaults fill the gaps") {
  CHECK(
      echo(order,
           "\ufeff {\"LINES\": [{\"sku\": \"tea\", \"quantity\": null}], \"x\": {}, \"order_\\u0069d\": \"o\"}\r\n") ==
      R"({"orderId":"o","lines":[{"sku":"tea","quantity":1}],"größe":5})");
  CHECK(echo(order, R"({"Order-ID": "o", "GRÖßE": null})") == R"({"orderId":"o","lines":[],"größe":null})");
}

TEST_CASE_FIXTURE(JsonShapes, "scalars come in the forms that other systems write") {
  for (const char* twelve : {"12", R"("12")", "12.0", "1.2e1", " 12 "}) CHECK(echo(whole, twelve) == "12");
  CHECK(echo(whole, "-9223372036854775808") == "-9223372036854775808");
  CHECK(echo(decimal, "12.50") == "12.50");
  CHECK(echo(decimal, R"("1.25E-1")") == "0.125");
  CHECK(echo(decimal, "12345678901234567890.123456789") == "12345678901234567890.123456789");
  CHECK(echo(addScalar(program, Kind::Bool), R"("True")") == "true");
  CHECK(echo(addScalar(program, Kind::Duration), R"("PT90M")") == R"("1h30m")");
  for (const char* gold : {R"("GOLD_PLUS")", R"("GoldPlus")", "1"}) CHECK(echo(tier, gold) == R"("gold-plus")");
  CHECK(echo(json, R"( { "a" : [1.50, 1e400, "\u0041"] } )") == R"({ "a" : [1.50, 1e400, "\u0041"] })");
  CHECK(echo(json, "null") == "null");
}

TEST_CASE_FIXTURE(JsonShapes, "a map is an object if its keys can be names") {
  const TypeId byNumber = addCollection(program, Kind::Map, text, whole);
  CHECK(echo(byNumber, R"({"10": "a", "9": "b"})") == R"({"9":"b","10":"a"})");
  CHECK(echo(byNumber, R"({"1": "a", "1.0": "b"})") == R"(`["1.0"]`: this key is given twice)");
  const TypeId byLine = addCollection(program, Kind::Map, whole, line);
  CHECK(echo(byLine, R"([[{"sku": "a"}, 2]])") == R"([[{"sku":"a","quantity":1},2]])");
  CHECK(echo(byLine, R"([[{"sku": "a"}]])") == "`[0]`: expected a [key, value] pair");
}

TEST_CASE_FIXTURE(JsonShapes, "a problem names the field, what was expected and what was found") {
  CHECK(decodeJson(program, order, "{}").problem() ==
        Problem{"invalid_data", "`orderId`: this field is missing; expected a string"});
  CHECK(echo(order, R"({"lines": [{"sku": "a"}, {"quantity": 12.5}]})") ==
        "`lines[1].quantity`: expected a whole number, found 12.5");
  CHECK(echo(order, R"({"orderId": null})") == "`orderId`: expected a string, found null");
  CHECK(echo(order, R"({"orderId": 7})") == "`orderId`: expected a string, found 7");
  CHECK(echo(order, R"({"lines": {}})") == "`lines`: expected an array, found an object");
  CHECK(echo(order, R"({"orderId": "a", "order_id": "b"})") ==
        R"(`orderId`: this field is given twice, the second time as "order_id")");
  CHECK(echo(tier, "2") == R"(expected one of "Basic", "gold-plus", found 2)");
  CHECK(echo(whole, "9223372036854775808").starts_with("9223372036854775808 does not fit in an int"));
  CHECK(echo(timestamp, R"("2027-03-27T12:00:00")").find("has no offset") != std::string::npos);
  CHECK(echo(whole, "\"\\u001b" + std::string(5000, 'x') + '"') ==
        "expected a whole number, found \"\ufffd" + std::string(39, 'x') + "...\"");
}

TEST_CASE_FIXTURE(JsonShapes, "malformed JSON is refused wherever it is") {
  for (const std::string bad :
       {"",     "01",    "1.",      "-",          "+1",    "tru",     "nul",      "truex",  "NaN",
        "[1,]", "[1 2]", "{\"a\"}", "{\"a\":1,}", "{1:2}", "\"\\x\"", "\"\xff\"", "\"\n\"", "\"a",
        "[",    "]",     "[}",      "1,2",        "1],[2", "{}{}",    "\"a\":1"}) {
    INFO(bad);
    CHECK(echo(json, bad).starts_with("not valid JSON"));
    CHECK(echo(order, R"({"orderId": "o", "unknown": )" + bad + "}").starts_with("not valid JSON"));
  }
}

TEST_CASE_FIXTURE(JsonShapes, "size and nesting have limits") {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  CHECK(isWellFormedJson(nested(limits::nesting)));
  CHECK(!isWellFormedJson(nested(limits::nesting + 1)));
  CHECK(echo(order, R"({"x": )" + nested(100'000) + "}") == R"(`["x"]`: the data nests more than 64 deep)");
  CHECK(echo(text, '"' + std::string(limits::messageBytes, 'x') + '"') == "the data is larger than 8 MiB");
}

TEST_CASE_FIXTURE(JsonShapes, "only well-formed JSON is written") {
  std::string out;
  appendJsonString(out, "\"\\\n\x1f\xff é");
  CHECK(out == "\"\\\"\\\\\\n\\u001f\ufffd é\"");
  CHECK_THROWS_AS(appendJson(out, program, json, str("{")), Failure);
  CHECK_THROWS_AS(appendJson(out, program, line, Value::record({str("tea")})), Failure);
  CHECK_THROWS_AS(appendJson(out, program, tier, Value::enumCase(2)), Failure);
}

TEST_CASE("values survive JSON") {
  forSeeds(500, [](Random& random) {
    Program program;
    const TypeId type = addRandomType(program, random);
    const Value value = randomValue(program, type, random);
    std::string json;
    appendJson(json, program, type, value);
    INFO(json);
    CHECK(decodeJson(program, type, json).value().identicalTo(value));
  });
}

TEST_CASE_FIXTURE(JsonShapes, "damaged JSON is judged as another parser judges it") {
  forSeeds(5000, [this](Random& random) {
    std::string input = R"({"orderId":"o\n", "lines":[{"sku":"é","x":[true,null,{}]}],"y":{"z":[-0.5,[],"",false]}})";
    mutate(input, "{}[]\",: \\01.-tn\x01\xc3", random);
    INFO(input);
    const bool wellFormed = nlohmann::json::accept(input);
    CHECK(isWellFormedJson(input) == wellFormed);
    CHECK((wellFormed || !decodeJson(program, order, input)));
  });
}

}  // namespace skald::testing
