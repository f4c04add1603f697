// Usage: rabbitmq_host DATA CONFIG [REMOTE_SERVICE...]. Places one order, and prints the state in which it ends.

#include <iostream>
#include <skald/host.hpp>

#include "shop.saga.hpp"

int main(int count, char** arguments) {
  try {
    skald::Host host{
        {.data = arguments[1], .rabbitmq = arguments[2], .remoteServices{arguments + 3, arguments + count}}};
    auto orders = host.add<shop::Order>();
    if (count == 3) host.serve<shop::Charge>([](const auto&) { return shop::Declined{}; });
    if (count == 3) host.serve<shop::Refund>([](const auto&) {});
    host.start();
    host.publish(shop::OrderPlaced{.orderId = "o-1"}).value();
    std::cout << orders.wait("o-1").value().state << '\n';
  } catch (const std::exception& failure) {
    std::cout << failure.what() << '\n';
  }
}
