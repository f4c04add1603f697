#include "tests/engine/harness.hpp"

#include <algorithm>

#include "compiler/lower/lower.hpp"
#include "runtime/core/value_text.hpp"

namespace skald::testing {

std::vector<ProgramPointer> programsOf(const std::string& source) {
  const auto compilation = compiler::compileText(source);
  std::string complaints;
  for (const auto& diagnostic : compilation.diagnostics) complaints += diagnostic.message + "\n";
  REQUIRE_MESSAGE(compilation.ok(), complaints);
  std::vector<ProgramPointer> programs;
  for (Program& program : compiler::lower(compilation).value()) {
    programs.push_back(std::make_shared<const Program>(std::move(program)));
  }
  return programs;
}

Harness::Harness(const std::string& source, Simulation::Options options)
    : simulation_{Simulation::make(programsOf(source), std::move(options)).value()} {}

Eventual<Receipt> Harness::submit(Message message, Wait wait) const {
  Eventual<Receipt> receipt;
  simulation_->engine().submit(std::move(message), wait, receipt.callback());
  return receipt;
}

Receipt Harness::send(std::string type, std::string data, std::string id) const {
  return simulation_->deliver({.type = std::move(type), .id = std::move(id), .data = std::move(data)}).value();
}

Receipt Harness::answer(const Message& command, std::string type, std::string data) const {
  return simulation_->deliver({.type = std::move(type), .data = std::move(data), .replyTo = command.id}).value();
}

std::vector<MessagePointer> Harness::takeWork(Duration lease, std::size_t max) const {
  const Eventual<std::vector<Work>> work;
  simulation_->engine().requestWork({.max = max, .lease = lease}, work.callback());
  settle();
  std::vector<MessagePointer> commands;
  for (const Work& item : *work) commands.push_back(item.command);
  return commands;
}

void Harness::advance(Duration duration) const { simulation_->advanceTo(simulation_->now() + duration).value(); }

std::string Harness::stateOf(const Address& address) const {
  const InstanceView view = simulation_->inspect(address).value();
  return view.program().states[view.instance.state].name;
}

std::string Harness::fieldOf(const Address& address, const std::string& field) const {
  const InstanceView view = simulation_->inspect(address).value();
  const Program& program = view.program();
  const auto slot = std::ranges::find(program.slots, field, &Slot::name);
  REQUIRE(slot != program.slots.end());
  return sourceText(program, slot->type, view.instance.data[program.slots.idOf(*slot).index]);
}

std::vector<DeadLetter> Harness::deadLetters() const {
  std::vector<DeadLetter> letters;
  for (const auto& letter : simulation_->memory().content().deadLetters) {
    if (letter) letters.push_back(*letter);
  }
  return letters;
}

}  // namespace skald::testing
