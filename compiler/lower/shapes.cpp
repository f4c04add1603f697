#include "compiler/lower/shapes.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/core/require.hpp"

namespace skald::compiler {
namespace {

MessageKind runtimeKind(model::MessageKind kind) {
  if (kind == model::MessageKind::Event) return MessageKind::Event;
  return kind == model::MessageKind::Command ? MessageKind::Command : MessageKind::Reply;
}

std::uint32_t saturated(std::int64_t count) {
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(count, 0, UINT32_MAX));
}

std::uint32_t perMille(double ratio) { return saturated(std::llround(std::min(ratio, 1e6) * 1000)); }

}  // namespace

MessageId ShapeCollector::message(model::MessageId source) {
  const auto [entry, isNew] = shapes_.messages.try_emplace(source, program_.messages.size());
  if (!isNew) return entry->second;
  const MessageId id = program_.messages.add({});
  const model::Message& declared = model_.messages[source];
  MessageType row{.name = declared.name,
                  .wireName = declared.wireName,
                  .kind = runtimeKind(declared.kind),
                  .shape = type(model_.recordOf(source).type)};
  if (row.kind == MessageKind::Command) {
    row.service = model_.services[*declared.service].name;
    for (const model::MessageId reply : declared.returns) row.returns.push_back(message(reply));
    for (const model::MessageId reply : declared.rejects) row.rejects.push_back(message(reply));
    row.sendPolicy = policy(declared.retry ? *declared.retry : standardPolicy());
  }
  program_.messages[id] = std::move(row);
  return id;
}

RetryPolicy ShapeCollector::policy(model::PolicyId source) const {
  const model::Policy& declared = model_.policies[source];
  return {.immediate = saturated(declared.immediate),
          .delayed = declared.delayed ? saturated(*declared.delayed) : RetryPolicy::unlimited,
          .backoff = declared.backoff,
          .factorPerMille = perMille(declared.factor),
          .jitterPerMille = perMille(declared.jitter),
          .max = declared.max,
          .within = declared.within};
}

model::PolicyId ShapeCollector::standardPolicy() const {
  const auto found = std::ranges::find_if(model_.policies, [&](const model::Policy& one) {
    return one.name == "standard" && compilation_.sources[one.span.file].path() == "std.retry";
  });
  require(found != model_.policies.end(), "every compilation includes std.retry");
  return model_.policies.idOf(*found);
}

}  // namespace skald::compiler
