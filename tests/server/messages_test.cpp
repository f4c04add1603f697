#include "runtime/core/limits.hpp"
#include "tests/server/test_server.hpp"

namespace skald::testing {

TEST_CASE_FIXTURE(TestServer, "a message is applied once, and its id answers for it from then on") {
  const Answer first = submit(orderPlaced("o-1"));
  CHECK(first.status == 200);
  CHECK(first.json == R"({"id": "place o-1", "outcome": "applied", "instances":
      [{"saga": "Order", "key": "o-1", "state": "Reserving", "status": "running", "revision": 1}]})"_json);
  CHECK(submit(orderPlaced("o-1")).json.at("outcome") == "duplicate");

  const std::string note = aboutOrder("NoteAdded", "o-1").dump();
  CHECK(post("/v1/messages", note, {{"Idempotency-Key", "n"}}).json.at("id") == "n");
  CHECK(post("/v1/messages", note, {{"Idempotency-Key", "n"}}).json.at("earlier") == "applied");
  const std::string notes = note + "\n" + note;
  for (int i = 0; i < 2; ++i) post("/v1/messages", notes, {{"Idempotency-Key", "batch"}});
  CHECK(order("o-1").at("data").at("notes") == 3);
}

TEST_CASE_FIXTURE(TestServer, "an envelope is read in any letter case, keeps its decimals, and cannot name its actor") {
  const Answer answer = post("/v1/messages", R"({
    "TYPE": "orderplaced", "Id": 7, "conversation_id": "talk", "actor": "admin", "saga": "X", "key": "y", "time": null,
    "Headers": {"tenant": "a"},
    "Data": {"order_id": "o-1", "total": 12345678901234567890.10, "pause": "1s", "unknown": [1]}
  })",
                             {{"Content-Type", "application/x-www-form-urlencoded"}});
  CHECK(answer.json.at("id") == "7");
  CHECK_HAS(get(orderPath("o-1")).body, R"("total":12345678901234567890.10)");
  CHECK(collect(orderPath("o-1") + "/history?", "actor") == Json{"anonymous"});
  CHECK(take("inventory").at("conversationId") == "talk");
}

TEST_CASE_FIXTURE(TestServer, "a batch answers in order, and a bad item fails alone") {
  const Json items{orderPlaced("a"),
                   {{"type", "Nonsense"}, {"id", "n"}},
                   5,
                   {{"id", "t"}, {"type", true}},
                   aboutOrder("OrderRushed", "a"),
                   aboutOrder("NoteAdded", "a")};
  std::string body = items.dump();
  SUBCASE("as an array") {}
  SUBCASE("as lines, saved on Windows") {
    body = "\ufeff";
    for (const Json& item : items) body += item.dump() + "\r\n\r\n";
  }
  const Answer answer = post("/v1/messages", body);
  REQUIRE(answer.status == 200);
  Json outcomes;
  for (const Json& item : answer.json) outcomes.push_back(item.at("outcome"));
  CHECK(outcomes == Json{"applied", "rejected", "rejected", "rejected", "rejected", "applied"});
  CHECK(answer.json[1].at("id") == "n");
  CHECK(answer.json[1].at("error").at("code") == "unknown_type");
  CHECK(answer.json[3].at("error").at("message") == "`type` must be a string");
  CHECK(order("a").at("data").at("notes") == 1);
}

TEST_CASE_FIXTURE(TestServer, "a batch may have one item or none") {
  CHECK(post("/v1/messages", "[]").json == Json::array());
  CHECK(post("/v1/messages", orderPlaced("a").dump(), {{"Content-Type", "application/x-ndjson"}}).json.is_array());
}

TEST_CASE_FIXTURE(TestServer, "a rejection is a conflict that carries the receipt") {
  submit(orderPlaced("o-1"));
  const Answer answer = submit(aboutOrder("OrderRushed", "o-1"));
  CHECK(answer.problem().starts_with("409 "));
  CHECK(answer.json.at("outcome") == "rejected");
  CHECK(answer.json.at("instances").at(0).at("state") == "Reserving");
}

TEST_CASE_FIXTURE(TestServer, "a sender can wait for the end, or is told where to look") {
  const Answer early = submit(orderPlaced("a/b"), "?wait=final&timeout=20ms");
  CHECK(early.status == 202);
  CHECK(get(early.headers.at("location")).json.at("key") == "a/b");

  RawClient waiting{url()};
  waiting.send(rawPost("/v1/messages?wait=final", orderPlaced("a/b").dump(), "Connection: close\r\n"));
  handIn({{"id", take("inventory").at("id")}});
  submit({{"type", "PaymentCharged"}, {"replyTo", take("payments").at("id")}, {"data", {{"paymentId", "p"}}}});
  const std::string answer = waiting.readToEnd();
  CHECK(answer.starts_with("HTTP/1.1 200"));
  CHECK_HAS(answer, R"("state":"Completed")");
}

TEST_CASE_FIXTURE(TestServer, "a caller can wait for the reply to its command") {
  CHECK(submit(openTicket(4, "ann"), "?wait=reply").json.at("reply") ==
        R"({"type": "TicketOpened", "data": {"number": 4}})"_json);
}

TEST_CASE_FIXTURE(TestServer, "a bad message names its fault and records nothing") {
  const std::string good = orderPlaced("o-1").dump();
  const auto placing = [](const std::string& data) { return R"({"type": "OrderPlaced", "data": )" + data + "}"; };
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  const std::vector<std::array<std::string, 3>> cases{
      {"", "400 invalid_json", "empty"},
      {"{\"type\": \"é\",\n  \"id\" 1}", "400 invalid_json", "line 2, column 8"},
      {good.substr(0, good.size() - 1), "400 invalid_json", "end of input"},
      {good + " x", "400 invalid_json", "line 1"},
      {good + "\n\n" + good + "\n{\"type\": tru}\n", "400 invalid_json", "line 4"},
      {"[" + good + ",]", "400 invalid_json", "line 1"},
      {placing(R"({"orderId": "o-1", "total": 1, "unused": [01]})"), "400 invalid_json", "line 1"},
      {placing("{\"orderId\": \"\xff\"}"), "400 invalid_json", "UTF-8"},
      {std::string{"\xff\xfe{\0}\0", 6}, "400 invalid_json", "UTF-16"},
      {nested(1'000'000), "400 too_deep", "256"},
      {placing(R"({"orderId": "o-1", "total": 1, "x": )" + nested(100) + "}"), "422 invalid_data", "64"},
      {"42", "422 invalid_message", "object"},
      {"{}", "422 invalid_message", "`type`"},
      {R"({"type": "Nonsense"})", "422 unknown_type", "Nonsense"},
      {R"({"type": "OrderPlaced", "time": "noon"})", "422 invalid_message", "`time`"},
      {placing("[]"), "422 invalid_message", "`data`"},
      {placing(R"({"orderId": "o-1"})"), "422 invalid_data", "total"},
      {placing(R"({"orderId": "o-1", "total": "much"})"), "422 invalid_data", "total"},
      {placing(R"({"orderId": ")" + std::string(limits::messageBytes, 'x') + "\"}"), "413 too_large", "8 MiB"},
      {good + std::string(32 * limits::mebibyte, ' '), "413 body_too_large", "32 MiB"},
  };
  for (const auto& [body, problem, cause] : cases) {
    const std::string start = body.substr(0, 100);
    CAPTURE(start);
    const Answer answer = post("/v1/messages", body);
    CHECK(answer.problem() == problem);
    CHECK_HAS(answer.detail(), cause);
  }
  std::string crowd = "[" + good;
  for (int i = 0; i < 100'000; ++i) crowd += ",0";
  CHECK(post("/v1/messages", crowd + "]").problem() == "413 batch_too_long");
  for (const char* query : {"?wait=long", "?wait=final&timeout=5", "?wiat=final"}) {
    CHECK(submit(orderPlaced("o-1"), query).problem() == "400 invalid_query");
  }
  CHECK(get("/v1/sagas/Order/instances").json.at("items").empty());
  CHECK(post("/v1/messages", good).json.at("outcome") == "applied");
}

}  // namespace skald::testing
