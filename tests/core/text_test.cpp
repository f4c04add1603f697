// The quick ways to write and read text, each against the plain one.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "runtime/core/appender.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/uuid.hpp"
#include "tests/support/seeds.hpp"

namespace skald::testing {

TEST_CASE("an appender gives what a string would") {
  forSeeds(50, [](std::mt19937_64& random) {
    std::string expected = "before";
    std::string out = expected;
    {
      Appender appender{out};
      for (int round = 0; round < 400; ++round) {
        const auto letter = static_cast<char>('a' + round % 26);
        const std::string piece(random() % (random() % 20 == 0 ? 3000 : 12), letter);
        (appender += piece) += letter;
        appender.write<3>([](char* at) { return std::copy_n("<>", 2, at); });
        REQUIRE(appender.size() == ((expected += piece) += letter).append("<>").size());
      }
    }
    CHECK(out == expected);
  });
}

TEST_CASE("a UUID is read back, and any other byte in place of a digit is refused") {
  forSeeds(100, [](std::mt19937_64& random) {
    const Uuid id{random(), random()};
    const std::string digits = fmt::format("{:016x}{:016x}", id.high, id.low);
    std::string text = id.text();
    CHECK(Uuid::parse(text) == id);
    std::erase(text, '-');
    REQUIRE(text == digits);
    const std::size_t place = random() % digits.size();
    for (int byte = 0; byte < 256; ++byte) {
      text[place] = static_cast<char>(byte);
      REQUIRE(Uuid::parse(text).has_value() == (std::isxdigit(byte) != 0));
    }
  });
}

TEST_CASE("a character that needs an escape is found at any place in a string of any length") {
  for (std::size_t length = 1; length < 36; ++length) {
    for (std::size_t place = 0; place < length; ++place) {
      const std::string before(place, 'a');
      const std::string after(length - place - 1, 'z');
      for (const auto& [raw, written] : {std::pair{'"', "\\\""}, {'\\', "\\\\"}, {'\n', "\\n"}, {'\xff', "\ufffd"}}) {
        std::string out;
        appendJsonString(out, fmt::format("{}{}{}", before, raw, after));
        REQUIRE(out == fmt::format("\"{}{}{}\"", before, written, after));
      }
    }
  }
}

}  // namespace skald::testing
