#include <atomic>
#include <boost/asio/detached.hpp>
#include <boost/asio/steady_timer.hpp>
#include <future>
#include <latch>
#include <semaphore>
#include <skald/asio.hpp>
#include <skald/host.hpp>
#include <thread>

#include "tests/embed/support.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tools/client/http_client.hpp"

namespace skald::testing {
namespace {

namespace asio = boost::asio;

asio::awaitable<desk::Advised> thinkItOver(const desk::Consult& consult) {
  asio::steady_timer timer{co_await asio::this_coro::executor, std::chrono::milliseconds{1}};
  co_await timer.async_wait(asio::use_awaitable);
  if (consult.question == "never") throw Permanent{"no expert"};
  co_return echo(consult);
}

asio::awaitable<void> askAndStop(Host& host, std::string& answers) {
  const desk::Ask ask{1, "why"};
  answers += answerOf(co_await asyncCall(host, ask));
  const desk::Rang rang{1};
  answers += (co_await asyncPublish(host, rang)) ? " accepted " : " rejected ";
  const auto tickets = host.instances<desk::Ticket>();
  answers += (co_await asyncWait(tickets, 1))->state;
  answers += (co_await asyncGet(tickets, 1))->data.advice;
  host.stop();
}

}  // namespace

TEST_CASE("a service's limits hold its commands back, and wrong ones are refused") {
  const TemporaryFolder folder;
  std::atomic<int> consulted = 0;
  const auto startWith = [&](const std::string& service, const ServiceLimits& limits) {
    auto host = std::make_unique<Host>(HostOptions{.data = folder.path(), .limits = {{service, limits}}});
    host->add<desk::Ticket>();
    host->serve<desk::Consult>([&](const desk::Consult& consult) {
      ++consulted;
      return echo(consult);
    });
    host->start();
    return host;
  };
  CHECK(refusalOf([&] { startWith("expert", {}); }).code == "unknown_service");
  CHECK(refusalOf([&] { startWith("experts", {.rate = Rate{0}}); }).code == "invalid_options");

  const auto host = startWith("experts", {.rate = Rate{1, std::chrono::hours{1}}});
  CHECK(answerOf(host->call(desk::Ask{1, "why"})) == "why");
  CHECK_FALSE(host->call(desk::Ask{2, "how"}, {.timeout = std::chrono::milliseconds{200}}));
  CHECK(consulted == 1);
}

TEST_CASE("many threads publish, and every order ends") {
  const TemporaryFolder folder;
  Host host{{.data = folder.path()}};
  const auto orders = host.add<order::Order>();
  serveShop(host);
  host.start();
  constexpr int each = 100;
  std::latch ended{std::ptrdiff_t{4} * each};
  std::atomic<int> completed = 0;
  std::vector<std::jthread> threads;
  for (const std::string prefix : {"a", "b", "c", "d"}) {
    threads.emplace_back([&, prefix] {
      for (int number = 0; number < each; ++number) {
        const std::string key = prefix + std::to_string(number);
        orders.wait(key, std::chrono::minutes{5}, [&](const auto& ending) {
          completed += ending && ending->state == "Completed" ? 1 : 0;
          ended.count_down();
        });
        host.publish(order::OrderSubmitted{key, {}, number % 10 == 0 ? 501 : 5}, {}, [](const auto&) {});
      }
    });
  }
  ended.wait();
  CHECK(completed == 360);
  CHECK(orders.list({.limit = 1000})->items.size() == 400);
  host.stop();
}

TEST_CASE("handlers that block run side by side up to the cap, hold up no other service, and may use the host") {
  const TemporaryFolder folder;
  std::latch allInside{3};
  std::latch released{1};
  std::atomic<int> entered = 0;
  std::atomic<int> refused = 0;
  Host host{{.data = folder.path(), .concurrency = 3}};
  const auto orders = host.add<order::Order>();
  const auto tickets = host.add<desk::Ticket>();
  serveShop(host);
  host.serve<desk::Consult>([&](auto& consult) {
    if (++entered <= 3) allInside.count_down();
    released.wait();
    refused += refusalOf([&] { host.stop(); }).code == "not_allowed" ? 1 : 0;
    host.publish(order::OrderSubmitted{.orderId = consult.question}).value();
    return desk::Advised{orders.wait(consult.question)->state};
  });
  host.start();
  for (int ticket = 0; ticket < 5; ++ticket)
    host.call(desk::Ask{ticket, std::to_string(ticket)}, {}, [](const auto&) {});
  allInside.wait();
  CHECK(host.publish(order::OrderSubmitted{.orderId = "o"}, {.untilFinal = true})->instances.at(0).state ==
        "Completed");
  CHECK(entered == 3);
  released.count_down();
  for (int ticket = 0; ticket < 5; ++ticket) CHECK(tickets.wait(ticket)->data.advice == "Completed");
  CHECK(refused == 5);
}

TEST_CASE("stopping answers whoever waits, and the next host takes up calls and subscriptions") {
  const TemporaryFolder folder;
  std::promise<Responder<desk::Consult>> unanswered;
  std::string endOfWait;
  std::vector<std::int64_t> closed;
  std::counting_semaphore<> heard{0};
  const auto subscribe = [&](Host& host) {
    host.subscribe<desk::Closed>(
        [&](const desk::Closed& event) {
          closed.push_back(event.ticket);
          heard.release();
          if (closed.size() == 2) throw std::runtime_error{"not now"};
        },
        "../odd name");
  };
  {
    Host host{{.data = folder.path()}};
    const auto tickets = host.add<desk::Ticket>();
    host.serveLater<desk::Consult>([&](desk::Consult& consult, const Responder<desk::Consult>& responder) {
      return consult.question == "hard" ? unanswered.set_value(responder) : responder.reply(echo(consult));
    });
    subscribe(host);
    host.start();
    CHECK(refusalOf([&] { Host{{.data = folder.path()}}.start(); }).code == "data_in_use");
    host.call(desk::Ask{1, "easy"}).value();
    heard.acquire();
    CHECK(host.call(desk::Ask{2, "hard"}, {.timeout = {}}).problem().code == "timed_out");
    tickets.wait(2, std::chrono::hours{1}, [&](const auto& ending) { endOfWait = ending.problem().code; });
    const Responder<desk::Consult> late = unanswered.get_future().get();
    host.stop();
    late.reply(desk::Advised{"too late"});
    CHECK(tickets.get(1).problem().code == "not_running");
  }
  CHECK(endOfWait == "not_running");

  Host host{{.data = folder.path()}};
  const auto tickets = host.add<desk::Ticket>();
  host.serve<desk::Consult>(echo);
  subscribe(host);
  host.start();
  CHECK(tickets.wait(2)->data.advice == "hard");
  heard.acquire();
  heard.acquire();
  host.stop();
  CHECK((closed == std::vector<std::int64_t>{1, 2, 2}));
}

TEST_CASE("a coroutine serves commands on the host's own thread") {
  const TemporaryFolder folder;
  Host host{{.data = folder.path()}};
  host.add<desk::Ticket>();
  host.serve<desk::Consult>(thinkItOver);
  host.start();
  CHECK(answerOf(host.call(desk::Ask{1, "why"})) == "why");
  CHECK(answerOf(host.call(desk::Ask{2, "never"})) == "declined");
}

TEST_CASE("handlers and coroutines run on the caller's io_context") {
  const TemporaryFolder folder;
  asio::io_context context;
  Host host{{.data = folder.path(), .context = &context}};
  host.add<desk::Ticket>();
  std::thread::id served;
  host.serve<desk::Consult>([&](const desk::Consult& consult) {
    served = std::this_thread::get_id();
    return thinkItOver(consult);
  });
  host.start();
  std::string answers;
  asio::co_spawn(context, askAndStop(host, answers), asio::detached);
  context.run();
  CHECK(answers == "why rejected Solvedwhy");
  CHECK((served == std::this_thread::get_id()));
}

TEST_CASE("bytecode is hosted, with the HTTP API beside it") {
  const TemporaryFolder folder;
  const std::string bytecode = folder.path() / "desk.skb";
  const std::string compile =
      "'" SKALD_COMMAND "' compile '" SKALD_SOURCE_DIR "/tests/embed/desk.saga' -o '" + bytecode + "'";
  REQUIRE(std::system(compile.c_str()) == 0);
  Host host{{.data = folder.path() / "data", .listen = "127.0.0.1:0", .remoteServices = {"inventory"}}};
  host.load(bytecode);
  host.add<order::Order>();
  host.serve("Consult", [](Call& call) { return JsonMessage{"Advised", R"({"advice":")" + call.key() + "\"}"}; });
  host.serve<order::ChargePayment>([](auto&) { return order::PaymentCharged{}; });
  host.serve<order::ShipOrder>([](auto&) { return order::OrderShipped{}; });
  host.serve<order::RefundPayment, order::RecallOrder>([](auto&) {});
  host.start();
  CHECK(host.call(JsonMessage{"Ask", R"({"ticket":7,"question":""})"})->data == R"({"answer":"7"})");
  CHECK(host.publish(JsonMessage{"Rang", "{}"}).problem().code == "invalid_data");

  client::HttpClient http{host.address()};
  CHECK(http.get("/v1/sagas/Ticket/instances/7")->body.find("Solved") != std::string::npos);
  host.publish(order::OrderSubmitted{.orderId = "o-1"}).value();
  const std::string poll = R"({"services":["inventory"],"wait":"20s"})";
  CHECK(http.post("/v1/work", poll)->body.find("ReserveStock") != std::string::npos);
}

}  // namespace skald::testing
