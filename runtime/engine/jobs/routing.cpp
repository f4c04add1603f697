#include "runtime/engine/jobs/routing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runtime/core/context.hpp"
#include "runtime/core/failure.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/value_text.hpp"
#include "runtime/engine/lookups.hpp"

namespace skald {
namespace {

Result<Destination> follow(const Catalog::Declaration& declaration, Arrival arrival) {
  const Program& program = *declaration.program;
  const std::optional<SlotId> slot = declaration.route->slot;
  const auto invalid = [&](std::string_view why) {
    return Problem{"invalid_key",
                   fmt::format("{} cannot find its {} by `{}`: {}", program.messages[declaration.type].name,
                               program.saga, slot ? program.slots[*slot].name : program.keyName, why)};
  };
  try {
    Context noInstance;
    std::array arguments{arrival.payload};
    Value value = run(program, declaration.route->value, arguments, noInstance);
    if (value.isNone()) return invalid("the message has no value for it");
    Destination destination{std::move(arrival)};
    if (slot) {
      destination.lookup = indexKeyOf(program, *slot, value);
      destination.address = waitingRoomOf(*destination.lookup);
    } else {
      destination.address = {program.saga, keyText(program, program.keyType, value)};
      destination.key = std::move(value);
      if (destination.address.key.empty()) return invalid("it is empty");
    }
    if (destination.address.key.size() > limits::keyBytes) {
      return invalid(fmt::format("it takes more than {} bytes", limits::keyBytes));
    }
    return destination;
  } catch (const Failure& failure) {
    return invalid(failure.what());
  }
}

}  // namespace

Result<Destination> route(const Catalog::Listener& listener, const MessagePointer& message) {
  std::optional<Problem> newestProblem;
  for (const Catalog::Declaration& declaration : listener.declarations) {
    const Program& program = *declaration.program;
    auto payload = decodeJson(program, program.messages[declaration.type].shape, message->data);
    if (payload) return follow(declaration, {message, &program, declaration.type, std::move(*payload)});
    if (!newestProblem) newestProblem = payload.problem();
  }
  return Problem{newestProblem->code, fmt::format("{}: {}", message->type, newestProblem->message)};
}

std::vector<Destination> otherRoutes(const Catalog::Listener& listener, const Destination& first) {
  std::vector<Destination> others;
  if (!listener.routesDiffer) return others;
  for (const Catalog::Declaration& declaration : listener.declarations) {
    auto other = route({listener.saga, {declaration}}, first.arrival.message);
    if (!other || other->address == first.address) continue;
    if (other->lookup && std::ranges::count(others, other->address, &Destination::address) > 0) continue;
    others.push_back(std::move(*other));
  }
  return others;
}

Problem unknownType(const Catalog& catalog, std::string_view type) {
  constexpr std::size_t mostListed = 12;
  std::vector<std::string_view> known;
  for (const auto& [name, topic] : catalog.topics()) {
    if (!topic.listeners.empty() && known.size() <= mostListed) known.emplace_back(name);
  }
  if (known.size() > mostListed) known.back() = "…";
  return {"unknown_type",
          fmt::format("no saga knows the message type `{}`; they take: {}", type, fmt::join(known, ", "))};
}

}  // namespace skald
