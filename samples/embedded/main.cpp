// The order saga inside one process: one order completes and one is compensated.

#include <iostream>
#include <skald/host.hpp>

#include "order.saga.hpp"

namespace {

using skald::literals::operator""_dec;

void serveShop(skald::HostBase& host) {
  host.serve<order::ReserveStock>([](const order::ReserveStock&) { return order::StockReserved{}; });
  host.serve<order::ChargePayment>(
      [](const order::ChargePayment& charge, skald::Call& call) -> order::ChargePayment::Reply {
        if (charge.amount > 500_dec) return order::PaymentDeclined{.reason = "over limit"};
        // A real gateway would take the call's id as its idempotency key.
        return order::PaymentCharged{.paymentId = call.id()};
      });
  host.serve<order::ShipOrder>([](const order::ShipOrder& ship) { return order::OrderShipped{"T-" + ship.orderId}; });
  host.serve<order::ReleaseStock, order::RefundPayment, order::RecallOrder>([](const auto&) {});
}

void show(const skald::Instances<order::Order>& orders, const std::string& key) {
  const auto ended = orders.wait(key).value();
  std::cout << key << " of " << ended.data.total << " is " << ended.state << '\n';
  for (const skald::HistoryEntry& step : orders.history(key).value()) {
    std::cout << "  " << step.message << " -> " << step.to << '\n';
  }
}

}  // namespace

int main() try {
  skald::Host host{{.data = "shop-data"}};
  const auto orders = host.add<order::Order>();
  serveShop(host);
  host.start();

  host.publish(order::OrderSubmitted{.orderId = "o-1", .lines = {{"tea", 2}}, .total = 12.50_dec}).value();
  host.publish(order::OrderSubmitted{.orderId = "o-2", .lines = {{"urn", 1}}, .total = 900_dec}).value();
  show(orders, "o-1");
  show(orders, "o-2");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
