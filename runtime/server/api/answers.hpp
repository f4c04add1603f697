#pragma once

#include <exception>
#include <string>

#include "runtime/engine/store.hpp"
#include "runtime/server/http/exchange.hpp"
#include "runtime/server/json/json_writer.hpp"

namespace skald::server {

[[nodiscard]] Response jsonResponse(const auto& write, unsigned status = 200, std::size_t likelyBytes = 0) {
  Response response{.status = status};
  response.body.reserve(likelyBytes);
  JsonWriter json{response.body};
  write(json);
  return response;
}

[[nodiscard]] inline Response noContent(std::monostate /*nothing*/) { return {.status = 204}; }

/// `{"items": [...], "next": cursor}`
template <class T>
[[nodiscard]] Response pageResponse(const Page<T>& page, const auto& writeItem) {
  return jsonResponse([&](JsonWriter& json) {
    json.object([&] {
      json.name("items").list(page.items, writeItem);
      json.name("next").valueOrNull(page.next);
    });
  });
}

[[nodiscard]] unsigned statusOf(const Problem& problem);
/// An RFC 9457 problem document, perhaps with further fields.
[[nodiscard]] Response problemResponse(const Problem& problem, unsigned status,
                                       const std::function<void(JsonWriter&)>& writeMore = {});
[[nodiscard]] Response problemResponse(const Problem& problem);
/// For a `Refused`, its problem. Anything else is a bug, which should cost one request and not the process.
[[nodiscard]] Response failureResponse(const std::exception& failure);

/// A callback that answers with `render(value)`, or with the problem.
template <class T>
[[nodiscard]] Callback<T> answering(Exchange& exchange, auto render) {
  return [&exchange, render = std::move(render)](const Result<T>& result) {
    Response response;
    try {
      response = result ? render(*result) : problemResponse(result.problem());
    } catch (const std::exception& failure) {
      response = failureResponse(failure);
    }
    exchange.respond(response);
  };
}

}  // namespace skald::server
