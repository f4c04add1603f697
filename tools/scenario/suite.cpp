#include "tools/scenario/suite.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/json.hpp"
#include "runtime/core/require.hpp"
#include "runtime/core/value_text.hpp"
#include "tools/scenario/text.hpp"

namespace skald::scenario {
namespace {

void collectMessages(const model::TestStep& step, compiler::ShapeCollector& shapes) {
  std::visit(
      [&](const auto& line) {
        if constexpr (requires { line.answers; }) {
          shapes.message(line.message);
          if (line.answers) shapes.message(line.answers->message);
        } else if constexpr (requires { line.call; }) {
          shapes.message(line.call.message);
        } else if constexpr (requires { line.pattern; }) {
          shapes.message(line.pattern.message);
        }
      },
      step.node);
}

}  // namespace

Suite::Suite(const compiler::Compilation& compilation, std::vector<const HostedSaga*> sagas,
             const std::vector<const model::Test*>& tests)
    : compilation_{compilation}, sagas_{std::move(sagas)} {
  compiler::ShapeCollector shapes{compilation, vocabulary_, shapes_};
  for (const model::Test* test : tests) {
    for (const model::TestStep& step : test->steps) collectMessages(step, shapes);
  }
  for (const HostedSaga* saga : sagas_) {
    for (const auto& [message, id] : saga->plan.shapes.messages) shapes.message(message);
    for (const model::Slot& slot : saga->plan.saga->slots) shapes.type(slot.type);
  }
  shapes.message(model().fault);
  for (const auto& [message, id] : shapes_.messages) byWireName_[model().messages[message].wireName] = message;
}

std::vector<ProgramPointer> Suite::programs() const {
  std::vector<ProgramPointer> programs;
  programs.reserve(sagas_.size());
  for (const HostedSaga* saga : sagas_) programs.push_back(saga->program);
  return programs;
}

const HostedSaga& Suite::saga(model::SagaId id) const {
  const auto found = std::ranges::find(sagas_, id, &HostedSaga::id);
  require(found != sagas_.end(), "a test names only sagas that its file sees");
  return **found;
}

const HostedSaga& Suite::saga(std::string_view name, std::uint32_t version) const {
  const auto found = std::ranges::find_if(
      sagas_, [&](const HostedSaga* one) { return one->program->saga == name && one->program->version == version; });
  require(found != sagas_.end(), "only a suite's own sagas run in its tests");
  return **found;
}

std::map<std::string, bool> Suite::commandsAnsweredBy(model::MessageId reply) const {
  const auto isReply = [&](MessageId one) {
    return vocabulary_.messages[one].wireName == model().messages[reply].wireName;
  };
  std::map<std::string, bool> commands;
  for (const MessageType& command : vocabulary_.messages) {
    const bool isSuccess = std::ranges::any_of(command.returns, isReply);
    if (isSuccess || std::ranges::any_of(command.rejects, isReply)) commands.emplace(command.wireName, isSuccess);
  }
  return commands;
}

bool Suite::agree(model::MessageId type, const Value& record, const Message& command) const {
  const model::MessageId commandType = byWireName_.at(command.type);
  const Result<Value> request = decode(commandType, command);
  const std::vector<model::Field>& own = model().recordOf(type).fields;
  const std::vector<model::Field>& asked = model().recordOf(commandType).fields;
  for (std::size_t field = 0; request && field < own.size(); ++field) {
    const auto same = std::ranges::find(asked, own[field].name, &model::Field::name);
    if (same != asked.end() && record.field(field) != request->field(static_cast<std::size_t>(same - asked.begin())))
      return false;
  }
  return true;
}

TypeId Suite::shapeOf(model::MessageId type) const { return vocabulary_.messages[shapes_.messages.at(type)].shape; }

Message Suite::encode(model::MessageId type, const Value& record) const {
  return {.type = model().messages[type].wireName, .data = json(model().recordOf(type).type, record)};
}

Result<Value> Suite::decode(model::MessageId type, const Message& message) const {
  return decodeJson(vocabulary_, shapeOf(type), message.data);
}

std::string Suite::json(model::TypeId type, const Value& value) const {
  std::string text;
  appendJson(text, vocabulary_, shapes_.types.at(type), value);
  return text;
}

std::string Suite::show(model::TypeId type, const Value& value) const {
  return value.isNone() ? "none" : shortened(sourceText(vocabulary_, shapes_.types.at(type), value));
}

std::string Suite::show(const Message& message) const {
  if (const auto known = byWireName_.find(message.type); known != byWireName_.end()) {
    const Result<Value> record = decode(known->second, message);
    if (record) return show(model().recordOf(known->second).type, *record);
  }
  return shortened(fmt::format("{} {}", nameOf(message.type), message.data));
}

std::string Suite::show(const Address& address) const {
  for (const HostedSaga* saga : sagas_) {
    const Program& program = *saga->program;
    if (program.saga != address.saga) continue;
    if (const std::optional<Value> key = parseKey(program, program.keyType, address.key)) {
      return fmt::format("{}({})", address.saga, sourceText(program, program.keyType, *key));
    }
  }
  return address.saga;
}

std::string Suite::nameOf(const std::string& wireName) const {
  const auto known = byWireName_.find(wireName);
  return known == byWireName_.end() ? wireName : model().messages[known->second].name;
}

}  // namespace skald::scenario
