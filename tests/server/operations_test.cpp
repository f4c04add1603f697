#include "tests/server/test_server.hpp"

namespace skald::testing {

TEST_CASE_FIXTURE(TestServer, "an instance shows its data, calls, undos and timers") {
  submit(orderPlaced("o-1"));
  const Json id = take("inventory").at("id");
  const Answer answer = get("/v1/sagas/order/instances/o-1");
  const Json& shown = answer.json;
  CHECK(answer.headers.at("etag") == "\"1\"");
  CHECK(shown.at("saga") == "Order");
  CHECK(shown.at("version") == 1);
  CHECK(shown.at("data") == Json{{"total", 5}, {"pause", "0s"}, {"notes", 0}});
  CHECK(shown.at("calls").at(0).at("id") == id);
  CHECK(shown.at("undos").at(0) ==
        Json{{"type", "ReleaseStock"}, {"service", "inventory"}, {"undoes", id}, {"status", "registered"}});
  CHECK(shown.at("timers").at(0).at("state") == "Open");
  CHECK(shown.at("deferred") == 0);
  for (const char* tail : {"", "/history"}) {
    CHECK(get(orderPath("o-2") + tail).problem() == "404 not_found");
    CHECK(get(std::string{"/v1/sagas/Trip/instances/o-1"} + tail).problem() == "404 unknown_saga");
  }
}

TEST_CASE_FIXTURE(TestServer, "a key may hold any characters, and cannot forge a log line") {
  const std::vector<std::string> keys{"a/b?c=d&e#f", "50% +é😀", "..", "history", "'\"\\", {"x\0y", 3}, "\nforged\x1b"};
  for (const std::string& key : keys) {
    submit(orderPlaced(key));
    CHECK(order(key).at("key") == key);
    CHECK(get(orderPath(key) + "/history").json.at("items").size() == 1);
    submit(aboutOrder("OrderRushed", key));
    CHECK(collect("/v1/dead-letters?saga=order&key=" + client::escape(key), "key") == Json{key});
  }
  CHECK(collect("/v1/sagas/Order/instances?limit=3", "key") == Json(keys));
  CHECK_HAS(process().errors(), R"("key":"\nforged\u001b")");
}

TEST_CASE_FIXTURE(TestServer, "a history is read in pages") {
  submit(orderPlaced("o-1", "1h"));
  handIn({{"id", take("inventory").at("id")}});
  submit(aboutOrder("OrderRushed", "o-1"));
  const std::string history = orderPath("o-1") + "/history?limit=2";
  CHECK(collect(history, "revision") == Json{1, 2, 3});
  CHECK(collect(history, "from") == Json{nullptr, "Reserving", "Pausing"});
  CHECK(collect(history, "to") == Json{"Reserving", "Pausing", "Charging"});
  CHECK(get(history + "&after=x").problem() == "400 invalid_cursor");
}

TEST_CASE_FIXTURE(TestServer, "instances are listed by state, status and indexed field") {
  submit({orderPlaced("a", "1h"),
          orderPlaced("b"),
          openTicket(1, "ann lee"),
          openTicket(2, "bo"),
          openTicket(3, "ann lee"),
          {{"type", "TicketClosed"}, {"data", {{"number", 1}}}}});
  handIn({{"id", take("inventory").at("id")}});
  CHECK(collect("/v1/sagas/Order/instances?state=pausing&status=", "key") == Json{"a"});
  CHECK(collect("/v1/sagas/Order/instances?state=Open&limit=1", "key") == Json{"a", "b"});
  CHECK(collect("/v1/sagas/Ticket/instances?status=Succeeded", "key") == Json{"1"});
  CHECK(collect("/v1/sagas/Ticket/instances?customer=ann+lee", "key") == Json{"1", "3"});
  CHECK(collect("/v1/manual-work?limit=1", "key") == Json{"2", "3"});
  CHECK(collect("/v1/manual-work?saga=Order", "key").empty());
  for (const char* query : {"state=Lost", "status=absent", "total=5", "limit=0", "limit=ten"}) {
    CHECK(get(std::string{"/v1/sagas/Order/instances?"} + query).problem() == "400 invalid_query");
  }
}

TEST_CASE_FIXTURE(TestServer, "a dead letter is shown, replayed or discarded") {
  submit(orderPlaced("o-1", "1h"));
  for (int i = 0; i < 2; ++i) submit(aboutOrder("OrderRushed", "o-1"));
  const Json ids = collect("/v1/dead-letters?limit=1&type=orderRushed", "id");
  REQUIRE(ids.size() == 2);
  const auto pathOf = [](const Json& id) { return "/v1/dead-letters/" + client::escape(id.get<std::string>()); };
  CHECK(get(pathOf(ids[0])).json.at("message").at("data") == Json{{"orderId", "o-1"}});

  handIn({{"id", take("inventory").at("id")}});
  CHECK(post(pathOf(ids[0]) + "/replay", R"({"data": {}})").problem() == "422 invalid_data");
  CHECK(post(pathOf(ids[0]) + "/replay", "").json.at("instances").at(0).at("state") == "Charging");
  CHECK(send({.method = "DELETE", .target = pathOf(ids[1])}).status == 204);
  CHECK(send({.method = "DELETE", .target = pathOf(ids[1])}).problem() == "404 not_found");
  CHECK(get(pathOf(ids[0])).problem() == "404 not_found");
}

TEST_CASE_FIXTURE(TestServer, "a stuck instance says why, and an operator repairs it") {
  submit(orderPlaced("o-1"));
  const std::string repair = orderPath("o-1") + "/repair";
  CHECK(post(repair, R"({"action": "mend"})").problem() == "422 invalid_request");
  CHECK(post(repair, R"({"action": "pause", "reason": "a check", "revision": 9})").problem() == "409 stale_revision");
  CHECK(post(repair, R"({"action": "pause", "reason": " "})").problem() == "422 invalid_request");
  CHECK(post(repair, R"({"action": "pause", "reason": "a check"})", {{"If-Match", "\"9\""}}).problem() ==
        "412 stale_revision");
  CHECK(post(repair, R"({"action": "edit", "data": {"notes": 7}, "reason": "lost"})", {{"If-Match", "\"1\""}}).status ==
        200);
  CHECK(post(repair, R"({"action": "compensate", "state": "Cancelled", "reason": "asked"})").status == 200);
  handIn({{"id", take("inventory").at("id")}, {"error", {{"message", "no such shelf"}}}});
  CHECK_HAS(order("o-1").at("stuck").at("message"), "no such shelf");
  CHECK_HAS(process().errors(), R"("instance stuck","saga":"Order","key":"o-1")");

  CHECK(post(repair, R"({"action": "skip", "reason": "done by hand"})").status == 200);
  CHECK(order("o-1").at("state") == "Cancelled");
  CHECK(order("o-1").at("data").at("notes") == 7);
  CHECK_HAS(collect(orderPath("o-1") + "/history?", "reason").dump(), "done by hand");
}

TEST_CASE_FIXTURE(TestServer, "events are read in pages or followed as a stream") {
  submit({openTicket(1, "ann"), openTicket(2, "bo")});
  const Json events = collect("/v1/events?limit=1", "");
  REQUIRE(events.size() == 2);
  CHECK(events[0].at("type") == "TicketAnnounced");
  CHECK(send({.target = "/v1/events?after=x", .headers = {{"Accept", "text/event-stream"}}}).status == 400);

  RawClient stream{url()};
  stream.send("GET /v1/events HTTP/1.1\r\nAccept: text/event-stream\r\nLast-Event-ID: " +
              events[0].at("cursor").get<std::string>() + "\r\n\r\n");
  CHECK_HAS(stream.readThrough("\r\n\r\n"), "Content-Type: text/event-stream");
  const auto nextEvent = [&] {
    stream.readThrough("\ndata: ");
    return Json::parse(stream.readThrough("\n"));
  };
  CHECK(nextEvent() == events[1]);
  post("/v1/messages",
       "{\"type\": \"OpenTicket\", \"data\": {\"number\": 3, \"customer\": \"cy\", \"details\": [\n\n1]}}");
  CHECK(nextEvent().at("data").at("details") == Json{1});
}

TEST_CASE_FIXTURE(TestServer, "a breached deadline is shown, counted and logged") {
  const std::string breaches = R"(skald_deadline_breaches_total{saga="Ticket",deadline="Answer"} )";
  CHECK_HAS(get("/metrics").body, breaches + "0\n");
  Json ticket = openTicket(1, "a secret");
  ticket["data"]["patience"] = "10ms";
  submit(ticket);
  CHECK(eventually([&] { return has(get("/metrics").body, breaches + "1\n"); }));
  CHECK_HAS(get("/metrics").body, "skald_messages_total{outcome=\"applied\"} 1\n");
  CHECK(get("/v1/sagas/Ticket/instances/1").json.at("deadlines").at(0).at("status") == "breached");
  CHECK_HAS(process().errors(), R"("deadline breached","saga":"Ticket","key":"1")");
  CHECK_FALSE(has(process().errors(), "secret"));
}

TEST_CASE_FIXTURE(TestServer, "definitions and health are served, and other paths and methods are refused") {
  CHECK(collect("/v1/definitions?", "saga") == Json{"Order", "Ticket"});
  CHECK(get("/healthz").json == Json{{"status", "ok"}});
  CHECK(get("/v1/nothing").problem() == "404 unknown_route");
  CHECK(get("/v1/sagas/Order/instances/%zz").problem() == "400 invalid_target");
  const Answer answer = get("/v1/messages");
  CHECK(answer.problem() == "405 method_not_allowed");
  CHECK(answer.headers.at("allow") == "POST");
}

TEST_CASE_FIXTURE(TestServer, "a web page of another origin can neither post nor read") {
  const std::string body = orderPlaced("o-1").dump();
  for (const char* origin : {"http://shop.example", "http://127.0.0.1:1", "null"}) {
    CHECK(post("/v1/messages", body, {{"Origin", origin}}).problem() == "403 foreign_origin");
  }
  for (const std::string host : {"shop.example", "localhost.shop.example", "127.0.0.1.shop.example:80"}) {
    RawClient browser{url()};
    browser.send("GET /v1/definitions HTTP/1.1\r\nHost: " + host + "\r\n\r\n");
    CHECK_HAS(browser.readToEnd(), "foreign_host");
  }
  CHECK(post("/v1/messages", body, {{"Origin", url()}}).json.at("outcome") == "applied");
}

}  // namespace skald::testing
