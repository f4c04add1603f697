#include "runtime/server/api/bodies.hpp"

#include <nlohmann/json.hpp>

#include "tests/support/seeds.hpp"

namespace skald::testing {

TEST_CASE("a damaged body is refused exactly when it is not JSON, and data is passed on as written") {
  const std::string data = R"({"a": [1.50, -2e3, true, false, null, {}, []], "b": {"c": "d\n\u00e9"} })";
  const std::string whole = R"([{"type": "T", "id": 1, "data": )" + data + R"( , "x": [null, {"y": 0}]}, "z"])";
  std::string body = whole;
  CHECK(server::readMessages(body, false).items.at(0).message->data == data);

  forSeeds(3000, [&](std::mt19937_64& random) {
    constexpr std::string_view alphabet = "{}[]\",:\\ 01.-etn";
    body = whole;
    for (std::uint64_t edits = 1 + random() % 3; edits > 0; --edits) {
      body.replace(1 + random() % (body.size() - 1), random() % 3, random() % 2, alphabet[random() % alphabet.size()]);
    }
    CAPTURE(body);
    std::string refusal;
    try {
      for (const auto& item : server::readMessages(body, false).items)
        CHECK(nlohmann::json::accept(item.message->data));
    } catch (const Refused& refused) {
      refusal = refused.problem.message;
    }
    CHECK_MESSAGE((nlohmann::json::accept(body) ? refusal.empty() : refusal.starts_with("malformed JSON at line 1")),
                  refusal);
  });
}

}  // namespace skald::testing
