#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/engine/records.hpp"
#include "tools/scenario/hosted_sagas.hpp"

namespace skald::scenario {

/// What the tests of one file share: the sagas that run, and the shapes of all that they and the tests can say.
class Suite {
 public:
  Suite(const compiler::Compilation& compilation, std::vector<const HostedSaga*> sagas,
        const std::vector<const model::Test*>& tests);

  [[nodiscard]] const compiler::Compilation& compilation() const { return compilation_; }
  [[nodiscard]] const std::vector<const HostedSaga*>& sagas() const { return sagas_; }
  [[nodiscard]] const model::Model& model() const { return compilation_.model; }
  [[nodiscard]] const compiler::Sources& sources() const { return compilation_.sources; }
  [[nodiscard]] std::vector<ProgramPointer> programs() const;
  [[nodiscard]] const HostedSaga& saga(model::SagaId id) const;
  [[nodiscard]] const HostedSaga& saga(std::string_view name, std::uint32_t version) const;
  /// The commands that the message answers, by wire name, and whether it is a success for each.
  [[nodiscard]] std::map<std::string, bool> commandsAnsweredBy(model::MessageId reply) const;
  /// Whether the fields that the two have under one name are equal.
  [[nodiscard]] bool agree(model::MessageId type, const Value& record, const Message& command) const;

  /// With its type and data, and nothing else. Throws `Failure` if it is too large.
  [[nodiscard]] Message encode(model::MessageId type, const Value& record) const;
  [[nodiscard]] Result<Value> decode(model::MessageId type, const Message& message) const;

  // As they would be written in a saga.
  [[nodiscard]] std::string show(model::TypeId type, const Value& value) const;
  [[nodiscard]] std::string show(const Message& message) const;
  [[nodiscard]] std::string show(const Address& address) const;
  [[nodiscard]] std::string nameOf(const std::string& wireName) const;
  [[nodiscard]] std::string json(model::TypeId type, const Value& value) const;

 private:
  [[nodiscard]] TypeId shapeOf(model::MessageId type) const;

  const compiler::Compilation& compilation_;
  std::vector<const HostedSaga*> sagas_;
  Program vocabulary_;
  compiler::Shapes shapes_;
  std::map<std::string, model::MessageId> byWireName_;
};

}  // namespace skald::scenario
