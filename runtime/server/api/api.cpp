#include "runtime/server/api/api.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/server/api/answers.hpp"
#include "runtime/server/api/route_table.hpp"
#include "runtime/server/api/routes.hpp"
#include "runtime/server/http/http_server.hpp"

namespace skald::server {
namespace {

Response noRoute(const Request& request, const std::vector<std::string_view>& allowed) {
  if (allowed.empty()) return problemResponse({"unknown_route", fmt::format("there is nothing at {}", request.target)});
  const std::string methods = fmt::to_string(fmt::join(allowed, ", "));
  Response response =
      problemResponse({"method_not_allowed", fmt::format("this path takes {}, not {}", methods, request.method)});
  response.headers = fmt::format("Allow: {}\r\n", methods);
  return response;
}

}  // namespace

// Any web page can make a browser send requests here, also under a name of its own that resolves to this machine.
std::optional<Problem> Api::screen(const Request& request) {
  if (!request.host.empty() && request.host != lastGoodHost_) {
    if (!isLoopbackHost(request.host)) {
      return Problem{"foreign_host", "the Host header must be localhost or a loopback address"};
    }
    lastGoodHost_ = request.host;
  }
  if (!request.origin.empty() && request.origin != "http://" + request.host) {
    return Problem{"foreign_origin", "a web page of another origin may not use this server"};
  }
  if (!request.contentEncoding.empty() && foldName(request.contentEncoding) != "identity") {
    return Problem{"unsupported_encoding", "send the body without compression"};
  }
  return std::nullopt;
}

void Api::handle(Request& request, Exchange& exchange) {
  try {
    dispatch(request, exchange);
  } catch (const Refused& refused) {
    exchange.respond(problemResponse(refused.problem));
  }
}

void Api::dispatch(Request& request, Exchange& exchange) {
  const Target target = Target::parse(request.target).value();
  std::vector<std::string_view> allowed;
  for (const Route& route : routeTable()) {
    if (!route.matches(target.segments)) continue;
    if (route.method == request.method) {
      return route.handler(
          {host_, streams_, request, target, route.argumentsIn(target.segments), exchange, anonymous_});
    }
    allowed.push_back(route.method);
  }
  exchange.respond(noRoute(request, allowed));
}

Response Api::refusal(const Request& request, const Problem& problem) {
  // 429 tells a sender to slow down, but results are what relieves the load.
  const bool isWorker = request.target.starts_with("/v1/work");
  return problemResponse(problem, isWorker && problem.code == "overloaded" ? 503 : statusOf(problem));
}

}  // namespace skald::server
