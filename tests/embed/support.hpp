#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <ostream>
#include <skald/host_base.hpp>

#include "desk.saga.hpp"
#include "order.saga.hpp"

namespace skald::testing {

/// Serves the order sample. Payments over 500 are declined.
inline void serveShop(HostBase& host) {
  using namespace order;
  host.serve<ReserveStock>([](auto&) { return StockReserved{}; });
  host.serve<ChargePayment>([](const ChargePayment& charge, Call& call) -> ChargePayment::Reply {
    if (charge.amount > 500_dec) return PaymentDeclined{.reason = "over limit"};
    return PaymentCharged{.paymentId = call.id()};
  });
  host.serve<ShipOrder>([](auto& ship) { return OrderShipped{.tracking = "T-" + ship.orderId}; });
  host.serve<ReleaseStock, RefundPayment, RecallOrder>([](auto&) {});
}

inline desk::Advised echo(const desk::Consult& consult) { return {.advice = consult.question}; }

inline std::string answerOf(const Result<desk::Ask::Reply>& reply) {
  const auto* answered = std::get_if<desk::Answered>(&reply.value());
  return answered != nullptr ? answered->answer : "declined";
}

inline Problem refusalOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Refused& refused) {
    return refused.problem;
  }
  return {};
}

}  // namespace skald::testing
