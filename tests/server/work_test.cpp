#include "tests/server/test_server.hpp"

namespace skald::testing {

TEST_CASE_FIXTURE(TestServer, "a worker hands in results and takes what follows from them in one request") {
  submit(orderPlaced("o-1"));
  const Json reserve = take("Inventory");
  for (const auto& [name, value] : Json{
           {"type", "ReserveStock"},
           {"service", "inventory"},
           {"saga", "Order"},
           {"key", "o-1"},
           {"attempt", 1},
           {"data",
            {{"orderId", "o-1"}}}}.get<Json::object_t>()) {
    CHECK(reserve.at(name) == value);
  }
  const auto exchange = [&](const Json& result) {
    const Json answer =
        work({{"services", {"inventory", "payments"}}, {"wait", "1m"}, {"results", Json::array({result})}}).json;
    CHECK(answer.at("results") == Json::array({{{"id", result.at("id")}, {"outcome", "applied"}}}));
    return answer.at("work").at(0);
  };
  const Json charge = exchange({{"id", reserve.at("id")}});
  const Json again = exchange({{"id", charge.at("id")}, {"error", {{"message", "down"}, {"transient", true}}}});
  CHECK(again.at("id") == charge.at("id"));
  CHECK(again.at("attempt") == 2);
  const Json release = exchange({{"id", charge.at("id")}, {"type", "PaymentDeclined"}, {"data", {{"reason", "no"}}}});
  CHECK(release.at("undoes") == reserve.at("id"));
  handIn({{"id", release.at("id")}});
  CHECK(order("o-1").at("status") == "failed");
  CHECK(handIn({{"id", release.at("id")}}).at("outcome") == "duplicate");
}

TEST_CASE_FIXTURE(TestServer, "a bad result does not spoil the others") {
  submit(orderPlaced("o-1", "1h"));
  const Json id = take("inventory").at("id");
  const Json results =
      work({{"results", {{{"id", "nobody"}}, {{"type", "X"}}, {{"id", id}, {"error", 3}}, {{"id", id}}}}})
          .json.at("results");
  CHECK(results.at(0).at("error").at("code") == "unknown_call");
  CHECK_HAS(results.at(1).at("error").at("message"), "`id`");
  CHECK_HAS(results.at(2).at("error").at("message"), "`error`");
  CHECK(results.at(3).at("outcome") == "applied");
}

TEST_CASE_FIXTURE(TestServer, "a bad request for work names its field and records no result") {
  submit(orderPlaced("o-1"));
  const Json results = Json::array({{{"id", take("inventory").at("id")}}});
  const Json bad{{"services", {"billing"}}, {"max", -1}, {"wait", 20}, {"lease", "0s"}, {"extend", "c"}};
  for (const auto& [field, value] : bad.items()) {
    const Answer answer = work({{field, value}, {"results", results}});
    CHECK(answer.status == 422);
    CHECK_HAS(answer.detail(), field);
  }
  CHECK(post("/v1/work", "{}").problem() == "422 invalid_request");
  CHECK(post("/v1/work", "[]").problem() == "422 invalid_request");
  CHECK(order("o-1").at("state") == "Reserving");
}

TEST_CASE_FIXTURE(TestServer, "work comes back when its lease runs out, and a live lease can be extended") {
  submit(orderPlaced("o-1"));
  const Json id = work({{"services", {"inventory"}}, {"wait", "1m"}, {"lease", "20ms"}}).json["work"][0].at("id");
  const Json again = take("inventory");
  CHECK(again.at("id") == id);
  CHECK(again.at("attempt") == 2);
  CHECK(work({{"extend", {id, "other"}}}).json.at("expired") == Json{"other"});
  CHECK(work({{"services", {"inventory"}}, {"wait", "20ms"}}).json.at("work").empty());
}

TEST_CASE_FIXTURE(TestServer, "a worker that hangs up while it polls is given no work") {
  RawClient gone{url()};
  gone.send(rawPost("/v1/work", R"({"services": ["inventory"], "wait": "5m", "lease": "1h"})"));
  get("/healthz");
  gone.finishSending();
  CHECK_HAS(gone.readToEnd(), R"("work":[])");
  submit(orderPlaced("o-1"));
  CHECK(take("inventory").at("attempt") == 1);
}

}  // namespace skald::testing
