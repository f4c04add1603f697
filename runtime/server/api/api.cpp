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

bool isOpenToAnyone(const Request& request) {
  const Result<Target> target = Target::parse(request.target);
  return target && std::ranges::any_of(routeTable(), [&](const Route& route) {
           return route.role == Role::Anyone && route.method == request.method && route.matches(target->segments);
         });
}

bool namesReplyTo(std::string_view json) {
  constexpr std::size_t longestSpelling = 12;
  for (std::size_t start = 0, end = 0; (end = json.find('"', start)) != std::string_view::npos; start = end + 1) {
    const std::string_view text = json.substr(start, end - start);
    const bool mayBe = text.size() <= longestSpelling && (text.starts_with('r') || text.starts_with('R'));
    if (mayBe && foldName(text) == "replyto") return true;
  }
  return false;
}

}  // namespace

Api::Api(boost::asio::io_context& context, EngineHost& host, const Config& config)
    : host_{host}, streams_{host}, activity_{context, host}, guard_{config} {
  auto& routes = host.monitor().counters().routes;
  for (const Route& route : routeTable())
    routeCounters_.push_back(&routes[fmt::format("{} {}", route.method, route.path)]);
  routeCounters_.push_back(&routes["none"]);
}

std::optional<Problem> Api::admit(Request& request) {
  if (auto problem = guard_.screenBrowser(request)) return problem;
  const Result<const Caller*> caller = guard_.identify(request);
  if (!caller && !isOpenToAnyone(request)) return caller.problem();
  request.notes.caller = caller ? *caller : &guard_.stranger();
  request.notes.mayHaveBody = static_cast<bool>(caller);
  return std::nullopt;
}

std::optional<Problem> Api::screen(Request& request) {
  request.notes.began = std::chrono::steady_clock::now();
  if (auto problem = admit(request)) return problem;
  if (!request.contentEncoding.empty() && foldName(request.contentEncoding) != "identity") {
    return Problem{"unsupported_encoding", "send the body without compression"};
  }
  return std::nullopt;
}

// Results are what relieves the load. Without parsing the body, anything that might name a call is taken for one.
void Api::skim(Request& request) {
  const auto isReplyTo = [](const auto& header) { return header.first == "ce-replyto"; };
  bool& isResult = request.notes.relievesLoad;
  isResult = isResult || request.target.starts_with("/v1/work") || std::ranges::any_of(request.cloudEvent, isReplyTo) ||
             namesReplyTo(request.body);
}

void Api::handle(Request& request, Exchange& exchange) {
  try {
    dispatch(request, exchange);
  } catch (const Refused& refused) {
    exchange.respond(problemResponse(refused.problem));
  }
}

void Api::dispatch(Request& request, Exchange& exchange) {
  if (request.target != lastTargetText_) {
    lastTarget_ = Target::parse(request.target).value();
    lastTargetText_ = request.target;
  }
  const Target& target = lastTarget_;
  std::vector<std::string_view> allowed;
  for (const Route& route : routeTable()) {
    if (!route.matches(target.segments)) continue;
    if (route.method == request.method) {
      const Caller& caller = *request.notes.caller;
      request.notes.route = &route;
      if (const auto objection = caller.objectionTo(route.role)) throw Refused{*objection};
      return route.handler({host_, streams_, activity_, request, target, route.argumentsIn(target.segments), exchange,
                            caller, observatory_});
    }
    allowed.push_back(route.method);
  }
  exchange.respond(noRoute(request, allowed));
}

Response Api::refusal(const Request& request, const Problem& problem) {
  // 429 tells a sender to slow down, which a worker must not.
  return problemResponse(problem, request.notes.relievesLoad && problem.code == "overloaded" ? 503 : statusOf(problem));
}

// Neither the target nor a header is logged, as a token may have strayed into any of them.
void Api::answered(const Request& request, unsigned status) {
  const RequestNotes& notes = request.notes;
  const bool isRouted = notes.route != nullptr;
  Counters::OfRoute& counters =
      *(isRouted ? routeCounters_[static_cast<std::size_t>(notes.route - routeTable().data())] : routeCounters_.back());
  ++counters.statuses[status];
  if (isRouted) counters.times.observe(std::chrono::floor<Duration>(std::chrono::steady_clock::now() - notes.began));
  if (status != 401 && status != 403) return;
  host_.monitor().log().writeSome(LogLevel::Warning, "request refused",
                                  {{"status", status},
                                   {"actor", notes.caller != nullptr ? notes.caller->actor : ""},
                                   {"route", isRouted ? notes.route->path : ""}});
}

}  // namespace skald::server
