#include "runtime/core/step/requests.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/core/json.hpp"
#include "runtime/core/step/deferral.hpp"
#include "runtime/core/step/markers.hpp"

namespace skald::stepping {
namespace {

void respondTo(Turn& turn, const std::string& id, bool fromSaga, const std::string& returnAddress, Response response) {
  editMarker(turn, id, [&](Marker& marker) { marker.response = response; });
  const Number number = fromSaga || !returnAddress.empty() ? turn.takeNumber() : 0;
  turn.emit(effect::Respond{id, std::move(response), number, returnAddress});
}

template <class ResponseFor>
void answerRequests(Turn& turn, ResponseFor responseFor) {
  std::vector<Request>& requests = turn.instance.requests;
  if (requests.empty()) return;
  for (Request& request : std::exchange(requests, {})) {
    if (std::optional<Response> response = responseFor(request)) {
      respondTo(turn, request.id, request.fromSaga, request.returnAddress, std::move(*response));
    } else {
      requests.push_back(std::move(request));
    }
  }
}

bool takesCommand(const Program& program, std::string_view wireName) {
  return std::ranges::any_of(program.routes,
                             [&](const Route& route) { return program.messages[route.message].wireName == wireName; });
}

}  // namespace

void openRequest(Turn& turn, MessageId command, const Message& message) {
  constexpr std::size_t mostOpen = 10'000;
  if (turn.program->messages[command].kind != MessageKind::Command) return;
  if (turn.instance.requests.size() >= mostOpen) {
    throw Failure{fmt::format("the instance has {} commands that it has not replied to", mostOpen)};
  }
  turn.instance.requests.push_back({command, message.id, !message.saga.empty(), false, message.returnAddress});
}

void shareStartResponse(Turn& turn, MessageId command, const Message& message) {
  if (turn.program->messages[command].kind != MessageKind::Command) return;
  const std::optional<Marker> start = turn.instance.markers.find(turn.instance.startId);
  if (start && start->response) return respond(turn, message, *start->response);
  turn.instance.requests.push_back({command, message.id, !message.saga.empty(), true, message.returnAddress});
}

void replyToRequest(Turn& turn, MessageId reply, const Value& data) {
  const Request* chosen = nullptr;
  for (const Request& request : turn.instance.requests) {
    const MessageType& command = turn.program->messages[request.command];
    if (std::ranges::count(command.returns, reply) + std::ranges::count(command.rejects, reply) == 0) continue;
    if (chosen == nullptr || (turn.cause && turn.cause->id == request.id)) chosen = &request;
  }
  if (chosen == nullptr) return;

  const MessageType& type = turn.program->messages[reply];
  Response response{.type = type.wireName};
  appendJson(response.data, *turn.program, type.shape, data);
  const std::string id = chosen->id;
  answerRequests(turn, [&](const Request& request) {
    const bool answered = request.id == id || (request.repeatsStart && id == turn.instance.startId);
    return answered ? std::optional{response} : std::nullopt;
  });
}

void closeRequests(Turn& turn) {
  answerRequests(turn, [&](const Request& request) -> std::optional<Response> {
    const MessageType& command = turn.program->messages[request.command];
    if (command.returns.empty()) return Response{};
    if (!turn.isFinished()) return std::nullopt;
    return Response{
        .error = fmt::format("{} ended in {} with no reply to {}", turn.program->saga, turn.stateName(), command.name)};
  });
}

void respond(Turn& turn, const Message& command, Response response) {
  respondTo(turn, command.id, !command.saga.empty(), command.returnAddress, std::move(response));
}

const Problem& barredCall() {
  static const Problem problem{"call_undone", "this call was undone before it took effect"};
  return problem;
}

std::optional<std::string_view> barUndoneCall(Turn& turn, const Message& message) {
  if (message.undoes.empty()) return std::nullopt;
  // A saga may well be asked to reverse what some other service did.
  if (!message.undoesType.empty() && !takesCommand(*turn.program, message.undoesType)) return std::nullopt;
  const std::optional<Marker> call = turn.instance.markers.find(message.undoes);
  if (call && call->undone) return "its call is already undone";
  if (call && (call->outcome == Outcome::Applied || call->outcome == Outcome::Duplicate)) return std::nullopt;
  if (call && call->outcome == Outcome::Deferred) dropDeferredMessage(turn, message.undoes);
  editMarker(turn, message.undoes, [](Marker& bar) {
    bar.outcome = Outcome::Rejected;
    bar.error = barredCall();
    bar.undone = true;
  });
  return "its call never took effect";
}

}  // namespace skald::stepping
