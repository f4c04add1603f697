#include <cstdlib>
#include <future>
#include <skald/host.hpp>

#include "tests/embed/support.hpp"

namespace skald::testing {

TEST_CASE("hosts on one PostgreSQL database answer, wait for and hear of each other's work") {
  const char* url = std::getenv("SKALD_TEST_POSTGRES");
  REQUIRE_MESSAGE(url != nullptr, "run this program through tests/support/postgres_server.py");
  std::promise<std::int64_t> heard;
  Host front{{.store = url, .listen = "127.0.0.1:0", .remoteServices = {"experts"}}};
  const auto tickets = front.add<desk::Ticket>();
  front.subscribe<desk::Closed>([&](const desk::Closed& event) { heard.set_value(event.ticket); });
  front.start();
  std::promise<std::string> ended;
  tickets.wait(1, std::chrono::hours{1}, [&](const auto& ending) { ended.set_value(ending ? ending->state : ""); });

  Host back{{.store = url}};
  back.add<desk::Ticket>();
  back.serve<desk::Consult>(echo);
  back.start();
  CHECK(answerOf(front.call(desk::Ask{1, "why"})) == "why");
  CHECK(ended.get_future().get() == "Solved");
  CHECK(heard.get_future().get() == 1);
  CHECK(refusalOf([] { Host{{.store = "sqlite://shop"}}.start(); }).message.find("postgresql://") != std::string::npos);
}

}  // namespace skald::testing
