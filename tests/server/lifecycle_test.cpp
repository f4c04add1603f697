#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "tests/server/test_server.hpp"

namespace skald::testing {
namespace {

std::string failureOf(Process process) {
  REQUIRE(process.readLine().empty());
  CHECK(process.wait() == 1);
  return process.errors();
}

}  // namespace

TEST_CASE_FIXTURE(TestServer, "a signal answers the waiting clients, checkpoints and exits cleanly") {
  int signal = SIGINT;
  SUBCASE("SIGINT") {}
  SUBCASE("SIGTERM") { signal = SIGTERM; }
  RawClient idle{url()}, worker{url()}, follower{url()}, sender{url()};
  worker.send(rawPost("/v1/work", R"({"services": ["payments"], "wait": "5m"})"));
  follower.send("GET /v1/events HTTP/1.1\r\nAccept: text/event-stream\r\n\r\n");
  follower.readThrough("\r\n\r\n");
  sender.send(rawPost("/v1/messages?wait=final&timeout=5m", orderPlaced("o-1").dump()));
  const Json id = take("inventory").at("id");

  CHECK(stop(signal) == 0);
  CHECK_HAS(worker.readToEnd(), R"("work":[])");
  CHECK_HAS(sender.readToEnd(), "HTTP/1.1 202");
  CHECK_FALSE(has(process().errors(), "stopping before"));
  CHECK_FALSE(exists(file("data/skald.db-wal")));
  start();
  CHECK(take("inventory").at("id") == id);
}

TEST_CASE_FIXTURE(TestServer, "a server that cannot start says why, and leaves the running one alone") {
  submit(orderPlaced("o-1"));
  const std::string busy = url().substr(url().rfind('/') + 1);
  CHECK_HAS(failureOf(launch(sagas, file("other"), busy)), busy + ": the port is in use");
  CHECK_HAS(failureOf(launch(sagas, file("data"), "127.0.0.1:0")), file("data").string() + " is in use");
  CHECK_HAS(failureOf(launch(sagas, file("server.log"), "127.0.0.1:0")), "Not a directory");
  CHECK_HAS(failureOf(launch(sagas, file("other"), "0.0.0.0:0")), "with no tokens");
  for (const char* address : {"127.0.0.1", "127.0.0.1:70000", "127.0.0.1:http"}) {
    CHECK_HAS(failureOf(launch(sagas, file("other"), address)), "HOST:PORT");
  }
  CHECK_FALSE(exists(file("other")));
  CHECK(order("o-1").at("state") == "Reserving");
}

TEST_CASE_FIXTURE(TestServer, "bytecode runs, and a corrupt file is refused") {
  const std::filesystem::path bytecode = file("order.skb");
  REQUIRE(
      Process{{"compile", sagas / "order.saga", "--target", "bytecode", "-o", bytecode}, file("compile.log")}.wait() ==
      0);
  CHECK_HAS(launch(bytecode, file("other"), "localhost:0").readLine(), "Listening on");
  std::fstream{bytecode}.seekp(100) << "damage";
  CHECK_HAS(failureOf(launch(bytecode, file("other"), "localhost:0")), "order.skb");
}

TEST_CASE_FIXTURE(TestServer, "while the disk takes no writes nothing is acknowledged, and then all goes on") {
  submit(orderPlaced("o-1"));
  rlimit sizes{};
  REQUIRE(::prlimit(process().id(), RLIMIT_FSIZE, nullptr, &sizes) == 0);
  const rlimit full{1, sizes.rlim_max};
  REQUIRE(::prlimit(process().id(), RLIMIT_FSIZE, &full, nullptr) == 0);
  CHECK(submit(orderPlaced("o-2")).problem() == "503 store_unavailable");
  CHECK(submit(Json::array({orderPlaced("o-2")})).problem() == "503 store_unavailable");

  REQUIRE(::prlimit(process().id(), RLIMIT_FSIZE, &sizes, nullptr) == 0);
  CHECK(eventually([&] { return submit(orderPlaced("o-2")).status == 200; }));
  CHECK(take("inventory").at("key") == "o-1");
  CHECK(take("inventory").at("key") == "o-2");
}

}  // namespace skald::testing
