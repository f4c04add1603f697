#include <skald/test_host.hpp>

#include "odd.saga.hpp"
#include "tests/embed/support.hpp"

namespace skald::testing {
namespace {

odd::Everything everything() {
  const Uuid id = *Uuid::parse("7f9c24e5-2f5b-4c1d-9a3e-0b8d6c4a1e2f");
  const odd::Data data{.class_2 = true, .errno_ = 7, .größe = 0.10_dec};
  return {.id = id,
          .int_ = INT64_MAX,
          .decimal = 123456789012345678901234567890.123456_dec,
          .string = std::string{"a\0\"é", 5},
          .timestamp = *parseInstant("2027-01-04T10:00:00.5Z"),
          .duration = std::chrono::milliseconds{-1500},
          .json = {R"({"n": 1.10})"},
          .level = odd::Level::High,
          .maybe = data,
          .flags = {true, false},
          .levels = {odd::Level::EUR, odd::Level::NULL_},
          .records = {data, {}},
          .byNumber = {{-1, "x"}},
          .byLevel = {{odd::Level::Low, {id}}}};
}

}  // namespace

static_assert(std::is_same_v<ReplyOf<odd::Key_>, std::variant<Done, odd::Value>>);
static_assert(IsEvent<order::OrderSubmitted> && !IsPublishable<order::ShipOrder> && !IsMessage<order::Line>);
static_assert(!std::is_constructible_v<Decimal, double>);

TEST_CASE("a struct of every type survives JSON and the engine") {
  const odd::Everything message = everything();
  const JsonMessage json = toJson(message).value();
  CHECK(json.data.find(R"("wire \"name\"":"very \"high\"")") != std::string::npos);
  CHECK((fromJson<odd::Everything>(json.data).value() == message));

  TestHost host;
  const auto instances = host.add<odd::Context>();
  host.start();
  host.publish(message).value();
  const odd::Context::Data data = instances.get(message.id).value().data;
  CHECK((data.this_ == message));
  CHECK(data.new_ == message.string + std::string{" )\" */ ?\?/ \0\\", 13});
  CHECK(data.stdin_ == 14);
  CHECK(data.later == 0);
}

TEST_CASE("a struct's defaults are the saga's") {
  const auto decoded = fromJson<odd::Everything>(R"({
    "id": "00000000-0000-0000-0000-000000000000", "int": 0, "decimal": 0, "string": "", "json": null,
    "timestamp": "1970-01-01T00:00:00Z", "duration": "0s",
    "flags": [], "levels": [], "records": [], "byNumber": {}, "byLevel": {}})");
  CHECK(toJson(decoded.value()).value().data == toJson(odd::Everything{}).value().data);
  CHECK(odd::Reply{}.std_ == INT64_MIN);
  CHECK((12.50_dec).text() == "12.50");
}

TEST_CASE("what the language cannot hold is refused") {
  for (const auto spoil : std::initializer_list<void (*)(odd::Everything&)>{
           [](odd::Everything& message) { message.string = "\xff"; },
           [](odd::Everything& message) { message.json.text = R"(1, "injected": 2)"; },
           [](odd::Everything& message) { message.timestamp = never; },
           [](odd::Everything& message) { message.level = static_cast<odd::Level>(9); },
           [](odd::Everything& message) { message.decimal = Decimal{1, 200}; }}) {
    odd::Everything message = everything();
    spoil(message);
    CHECK(toJson(message).problem().code == "invalid_data");
  }
}

}  // namespace skald::testing
