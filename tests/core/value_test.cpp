#include "runtime/core/value.hpp"

#include <thread>

#include "runtime/core/bytes.hpp"
#include "runtime/core/limits.hpp"
#include "runtime/core/value_text.hpp"
#include "tests/core/fixtures.hpp"
#include "tests/support/seeds.hpp"

namespace skald::testing {
namespace {

std::string bytesOf(const Value& value) {
  std::string bytes;
  ByteWriter{bytes}.value(value);
  return bytes;
}

Value nestedLists(std::size_t depth) { return depth == 0 ? num(0) : listOf({nestedLists(depth - 1)}); }

}  // namespace

TEST_CASE("changing a value leaves its copies alone, even one inside itself") {
  const Value original = Value::record({str("a string too long to be held inline"), listOf({num(1)})});
  Value copy = original;
  copy.setField(1, copy);
  CHECK(original.field(1) == listOf({num(1)}));
  copy = copy.field(1);
  CHECK(copy == original);

  Value list = listOf({num(1), num(2), num(1)});
  const Value before = list;
  list.remove(list.item(2));
  list.add(list);
  list.put(num(0), num(7));
  CHECK(list == listOf({num(7), num(1), listOf({num(2), num(1)})}));
  CHECK(before == listOf({num(1), num(2), num(1)}));
}

TEST_CASE("an unshared record changes in place") {
  Value record = Value::record({num(1), num(2)});
  const Value* fields = record.fields().data();
  record.setField(0, num(3));
  CHECK(record.fields().data() == fields);
}

TEST_CASE("threads change their own copies of one value") {
  Value shared = Value::collection(Kind::List);
  for (int number = 0; number < 500; ++number) shared.add(str(std::string(30, 'a')));
  const std::uint64_t digest = shared.digest();
  const auto scribble = [&shared] {
    for (int round = 0; round < 2000; ++round) Value{shared}.put(num(round % 500), num(round));
  };
  std::thread other{scribble};
  scribble();
  other.join();
  CHECK(shared.digest() == digest);
}

TEST_CASE("equal values need not be identical, but share a digest") {
  Value withGap = listOf({num(9), dec("1.0")});
  withGap.remove(num(9));
  CHECK(withGap.identicalTo(listOf({dec("1.0")})));
  for (const Value& equal : {listOf({dec("1.00")}), listOf({num(1)})}) {
    CHECK(withGap == equal);
    CHECK(withGap.digest() == equal.digest());
    CHECK(!withGap.identicalTo(equal));
  }
  CHECK(num(2) > dec("1.5"));
  CHECK(listOf({num(1), dec("1.0")}, Kind::Set).size() == 1);
  CHECK(listOf({str("ab"), str("c")}).digest() != listOf({str("a"), str("bc")}).digest());
}

TEST_CASE("the stored forms of a value stay as they are") {
  const Value value = Value::record({num(-2), dec("1.5"), str("é"), listOf({Value{}})});
  CHECK(bytesOf(value) == std::string_view{"\x0a\x04\x02\x03\x03\x01\x1e\x00\x04\x02é\x0b\x01\x00", 15});
  CHECK(value.digest() == 7275018585439378385U);
}

TEST_CASE("a value past a limit is refused, and the old one is kept") {
  const Value large = str(std::string(limits::messageBytes, 'x'));
  CHECK(failureOf([&] { return Value::string(large.asText(), "x"); }) == "a string would be longer than 8 MiB");
  Value list = listOf({large, large, large, large, large, large, large});
  CHECK(failureOf([&] { list.add(large); }) == "a value would take more than 64 MiB");
  CHECK(list.size() == 7);

  Value deep = nestedLists(limits::nesting);
  CHECK(failureOf([&] { return listOf({deep}); }) == "a value would nest more than 64 deep");
  deep.put(num(0), num(0));
  CHECK(listOf({deep}) == nestedLists(2));
}

TEST_CASE("misuse of a value is a failure") {
  CHECK(failureOf([] { return str("1").asInt(); }) == "expected an int, found a string");
  CHECK(failureOf([] { return listOf({num(1)}).item(1); }) == "index 1 is out of range for a list of size 1");
  CHECK_THROWS_AS(Value::record(std::vector<Value>{}).setField(0, {}), Failure);
  CHECK_THROWS_AS(Value::timestamp(never), Failure);
}

TEST_CASE("values survive being stored, and compare consistently") {
  forSeeds(400, [](Random& random) {
    Program program;
    const TypeId type = addRandomType(program, random);
    Value value = randomValue(program, type, random);
    if (value.isCollection() && value.size() > 0) value.remove(value.item(0));
    const std::string bytes = bytesOf(value);
    ByteReader reader{bytes};
    const Value loaded = reader.value();
    CHECK(reader.atEnd());
    CHECK(loaded.identicalTo(value));
    CHECK(std::is_eq(loaded <=> value));
    CHECK(loaded.weight() == value.weight());
    CHECK(loaded.digest() == value.digest());
    CHECK_THROWS_AS((void)ByteReader{std::string_view{bytes}.substr(0, random() % bytes.size())}.value(), CorruptBytes);

    const Value other = randomValue(program, type, random);
    CHECK((value < other) == (other > value));
    CHECK((value == other) == std::is_eq(value <=> other));
    CHECK((value == other) == (value.digest() == other.digest()));
    CHECK(value.identicalTo(other) == (bytes == bytesOf(other)));
  });
}

TEST_CASE("stored values that nest without end are refused") {
  std::string bytes;
  for (int depth = 0; depth < 100'000; ++depth) bytes += "\x0b\x01";
  CHECK_THROWS_WITH_AS((void)ByteReader{bytes}.value(), "a value nests too deeply", CorruptBytes);
}

TEST_CASE("values as text") {
  Program program;
  const TypeId text = addScalar(program, Kind::String);
  const TypeId price = addScalar(program, Kind::Decimal, true);
  const TypeId tier = addTier(program);
  const TypeId line = addRecord(
      program, "Line",
      {{.name = "sku", .type = text}, {.name = "prices", .type = addCollection(program, Kind::Map, price, tier)}});
  Value prices = Value::collection(Kind::Map);
  prices.put(Value::enumCase(1), dec("2.50"));
  prices.put(Value::enumCase(0), {});
  CHECK(sourceText(program, line, Value::record({str("\"${tea}\"\n\x1b"), prices})) ==
        R"(Line { sku: "\"\${tea}\"\n\u{1b}", prices: [Tier.Basic: none, Tier.GoldPlus: 2.50] })");
  CHECK(plainText(program, tier, Value::enumCase(1)) == "GoldPlus");
  CHECK(plainText(program, price, dec("2.50")) == "2.50");
  CHECK(keyText(program, price, dec("2.50")) == "2.5");
  CHECK(parseKey(program, tier, "gold_plus") == Value::enumCase(1));
  CHECK(!parseKey(program, text, "\xff"));
  CHECK_THROWS_AS((void)sourceText(program, line, prices), Failure);
}

TEST_CASE("a key's text gives the key back") {
  forSeeds(300, [](Random& random) {
    Program program;
    const TypeId type = addRandomType(program, random, 0);
    const Value key = randomValue(program, type, random);
    if (!key.isNone() && key.kind() != Kind::Json) CHECK(parseKey(program, type, keyText(program, type, key)) == key);
  });
}

}  // namespace skald::testing
