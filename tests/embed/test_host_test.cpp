#include <skald/test_host.hpp>

#include "tests/embed/support.hpp"

namespace skald::testing {

TEST_CASE("orders complete or compensate, and can be read") {
  TestHost host;
  const auto orders = host.add<order::Order>();
  serveShop(host);
  host.start();
  const order::OrderSubmitted small{.orderId = "o-1", .lines = {{"tea", 2}}, .total = 12.50_dec};
  CHECK(host.publish(small, {.id = "m-1", .actor = "ann"})->instances.at(0).state == "Reserving");
  CHECK(host.publish(small, {.id = "m-1"})->outcome == Outcome::Duplicate);
  CHECK(host.publish(order::OrderSubmitted{"o-2", {}, 501}, {.untilFinal = true})->instances.at(0).state ==
        "Cancelled");

  const auto first = orders.get("o-1").value();
  CHECK(first.status == Status::Succeeded);
  CHECK(first.data.lines.at(0).sku == "tea");
  CHECK(first.data.total.text() == "12.50");
  CHECK(orders.history("o-1")->front().actor == "ann");
  CHECK(orders.history("o-2")->back().to == "Cancelled");
  CHECK(host.sent<order::ReleaseStock>().at(0).orderId == "o-2");
  CHECK(orders.list({.status = Status::Failed})->items.at(0).key == "o-2");
  CHECK(orders.list({.after = orders.list({.limit = 1})->next})->items.at(0).key == "o-2");
  CHECK(orders.list({.state = "Completed"})->items.size() == 1);
  CHECK(orders.list({.state = "Done"}).problem().code == "invalid_query");
  CHECK(orders.get("o-3").problem().code == "not_found");
  CHECK(host.instances("Order").get("o-1")->data.at("total").text == "12.50");
  CHECK(host.instances("Other").get("o-1").problem().code == "unknown_saga");
}

TEST_CASE("mistakes in setting up are refused") {
  TestHost host;
  host.add<desk::Ticket>();
  CHECK(host.call(desk::Ask{}).problem().code == "not_running");
  CHECK(refusalOf([&] { host.start(); }).message.starts_with("nothing serves Consult of service experts"));
  host.serve<desk::Consult>(echo);
  CHECK(refusalOf([&] { host.serve<desk::Consult>(echo); }).code == "served_twice");
  CHECK(refusalOf([&] { host.load("absent.skb"); }).code == "invalid_program");
  host.start();
  CHECK(refusalOf([&] { host.add<order::Order>(); }).code == "not_allowed");
  CHECK(answerOf(host.call(desk::Ask{1, "why"})) == "why");
}

TEST_CASE("an exception is retried under one id, unless it is permanent") {
  TestHost host;
  const auto tickets = host.add<desk::Ticket>();
  std::set<std::string> ids;
  host.serve<desk::Consult>([&](desk::Consult& consult, Call& call) {
    ids.insert(call.id());
    if (consult.question == "never") throw Permanent{"no expert"};
    if (call.attempt() < 3) throw std::runtime_error{"busy"};
    return desk::Advised{consult.question == "garbled" ? "\xff" : "third time"};
  });
  host.start();
  const SendOptions patiently{.timeout = std::chrono::minutes{30}};
  CHECK(answerOf(host.call(desk::Ask{1, "soon"}, patiently)) == "third time");
  CHECK(ids.size() == 1);
  CHECK(answerOf(host.call(desk::Ask{2, "never"})) == "declined");
  CHECK(tickets.get(2)->data.error == "no expert");
  CHECK(host.sent<desk::Consult>().size() == 4);
  CHECK(answerOf(host.call(desk::Ask{3, "garbled"}, patiently)) == "declined");
  CHECK(tickets.get(3)->data.error.value().find("not UTF-8") != std::string::npos);
}

TEST_CASE("the clock moves only when asked to, and waits time out on it") {
  TestHost host{{.remoteServices = {"experts"}}};
  const auto tickets = host.add<desk::Ticket>();
  host.start();
  const Instant start = host.now();
  CHECK(host.call(desk::Ask{1, "hello"}).problem().code == "timed_out");
  CHECK(host.publish(desk::Rang{1}).problem().message.find("Rang") != std::string::npos);
  CHECK(tickets.wait(1).problem().code == "timed_out");
  CHECK((host.now() == start + std::chrono::minutes{1}));
  host.advance(std::chrono::minutes{58});
  CHECK(tickets.get(1)->state == "Consulting");
  CHECK(tickets.wait(1, std::chrono::days{1})->state == "Unsolved");
  CHECK((host.now() == start + std::chrono::hours{1}));
}

TEST_CASE("a call keeps its lease for as long as its handler has it, and its undo waits") {
  TestHost host;
  const auto orders = host.add<order::Order>();
  std::vector<Responder<order::ReserveStock>> open;
  int undos = 0;
  host.serveLater<order::ReserveStock>([&](auto&, auto responder) { open.push_back(std::move(responder)); });
  host.serve<order::ChargePayment>([](auto&) { return order::PaymentCharged{}; });
  host.serve<order::ShipOrder>([](auto&) { return order::OrderShipped{}; });
  host.serve<order::ReleaseStock, order::RefundPayment, order::RecallOrder>([&](auto&) { ++undos; });
  host.start();
  host.publish(order::OrderSubmitted{.orderId = "o-1"}).value();
  host.advance(std::chrono::minutes{10});
  REQUIRE(open.size() == 1);
  CHECK(undos == 0);
  open[0].reply(order::StockReserved{});
  host.settle();
  CHECK(undos > 0);
  CHECK(orders.get("o-1")->state == "Abandoned");

  host.publish(order::OrderSubmitted{.orderId = "o-2"}).value();
  open.clear();
  host.advance(std::chrono::seconds{20});
  CHECK(open.at(0).call().attempt() == 2);
}

TEST_CASE("a subscriber that throws gets the event again, in order") {
  TestHost host;
  host.add<desk::Ticket>();
  host.serve<desk::Consult>(echo);
  std::string seen;
  host.subscribe<desk::Closed>([&](const desk::Closed& closed, const Envelope& envelope) {
    seen += envelope.key();
    if (seen == "12") throw std::runtime_error{"not now"};
    if (closed.ticket == 3) throw Permanent{"not ever"};
  });
  host.start();
  for (const int ticket : {1, 2, 3, 4}) host.call(desk::Ask{ticket, ""}).value();
  host.advance(std::chrono::minutes{1});
  CHECK(seen == "12234");
}

}  // namespace skald::testing
