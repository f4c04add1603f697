#include "compiler/semantic/tests.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/semantic/expressions.hpp"

namespace skald::compiler::semantic {
namespace {

/// The names of a finished saga, as a test sees them.
struct TestedSaga {
  model::SagaId id;
  SagaScope scope;
  Positions slots;
};

class TestChecker {
 public:
  TestChecker(Workspace& workspace, Declarations& declarations) : workspace_{workspace}, declarations_{declarations} {}

  model::Test checkTest(const ast::Test& syntax) {
    expressions_.emplace(workspace_, declarations_, Setting::Test);
    model::Test test{syntax.name.text, syntax.name.span};
    hasInput_ = false;
    chosen_.clear();
    for (const ast::TestStep& step : syntax.steps) {
      span_ = step.span;
      Node node = std::visit([&](const auto& line) { return check(line); }, step.node);
      if (node) test.steps.push_back({step.span, std::move(*node)});
    }
    declarations_.prefer({});
    return test;
  }

 private:
  using Node = std::optional<decltype(model::TestStep::node)>;

  std::optional<model::Pattern> pattern(const ast::Expr& syntax, std::optional<MessageId> message) {
    if (!message) return std::nullopt;
    return model::Pattern{*message, expressions_->fieldValues(syntax, workspace_.model.messages[*message].record)};
  }
  std::optional<model::Pattern> pattern(const ast::Expr& syntax) {
    return pattern(syntax, declarations_.message(syntax.name));
  }
  std::optional<model::Pattern> command(const ast::Expr& syntax, std::string_view usedBy,
                                        std::optional<std::uint32_t> pick) {
    std::optional<model::Pattern> checked =
        pattern(syntax, declarations_.message(syntax.name, MessageKind::Command, usedBy));
    if (checked) checked->pick = pick;
    return checked;
  }

  std::optional<model::SagaId> findVersion(const ast::Name& name, std::uint32_t version) {
    const model::Model& model = workspace_.model;
    for (const model::SagaId id : model.files.back().sagas) {
      if (model.sagas[id].name == name.text && model.sagas[id].version == version) return id;
    }
    workspace_.error(Code::UnknownName, span_, "there is no version {} of `{}`", version, name.text).help =
        "import the file that declares it";
    return std::nullopt;
  }

  /// From here on, the saga's name and its messages mean those of this version.
  const TestedSaga* chooseVersion(const ast::Name& name, std::uint32_t version) {
    const TestedSaga* tested = findSaga(name, version);
    if (tested == nullptr) return nullptr;
    chosen_[name.text] = version;
    declarations_.prefer(tested->scope.saga.span.file);
    return tested;
  }

  const TestedSaga* findSaga(const ast::Name& name, std::optional<std::uint32_t> version = {}) {
    const Declaration* declaration = declarations_.need(Space::Sagas, name, "saga");
    if (declaration == nullptr) return nullptr;
    if (!version && chosen_.contains(name.text)) version = chosen_.at(name.text);
    const auto found = version ? findVersion(name, *version) : model::SagaId{declaration->row};
    if (!found) return nullptr;
    const model::SagaId id = *found;
    model::Saga& saga = workspace_.model.sagas[id];
    const auto [entry, isNew] = sagas_.try_emplace(id, TestedSaga{id, {saga}});
    if (!isNew) return &entry->second;
    for (const model::Slot& slot : saga.slots) entry->second.slots.emplace(slot.name, saga.slots.idOf(slot).index);
    for (const model::State& state : saga.states) {
      if (state.parent) entry->second.scope.states.emplace(state.name, saga.states.idOf(state));
    }
    return &entry->second;
  }

  model::InstanceName instance(const TestedSaga& tested, const ast::Instance& syntax) {
    return {tested.id, expressions_->check(syntax.key, tested.scope.saga.slots[model::keySlot].type)};
  }

  std::vector<model::FieldValue> data(const TestedSaga& tested, const ast::Expr& syntax) {
    return expressions_->fieldValues(syntax, tested.slots, [&](std::uint32_t slot) {
      const model::Slot& held = tested.scope.saga.slots[SlotId{slot}];
      return Expressions::Member{held.span, held.type};
    });
  }

  void requireInput() {
    if (hasInput_) return;
    workspace_.error(Code::NotAllowedHere, span_, "this refers to the last message, but none was given yet").help =
        "put a `given SomeMessage { ... }` before it";
  }

  Node check(const ast::GivenMessage& given) {
    hasInput_ = true;
    const std::optional<MessageId> message = declarations_.message(given.message.name);
    if (!message) return std::nullopt;
    model::GivenMessage checked{*message,
                                expressions_->record(given.message, workspace_.model.messages[*message].record)};
    if (given.actor) checked.actor = expressions_->check(*given.actor, stringType);
    if (given.answers) checked.answers = command(*given.answers, "for", given.pick);
    if (!checked.answers) return checked;
    const model::Message& asked = workspace_.model.messages[checked.answers->message];
    if (std::ranges::count(asked.returns, *message) + std::ranges::count(asked.rejects, *message) == 0) {
      workspace_.error(Code::BadReply, given.answers->name.span, "`{}` is not an answer to `{}`",
                       given.message.name.text, asked.name);
    }
    return checked;
  }

  Node check(const ast::GivenResult& given) {
    hasInput_ = true;
    constexpr std::array<std::string_view, 3> words{"given ok", "given transient", "given permanent"};
    std::optional<model::Pattern> call =
        command(given.call, words.at(static_cast<std::size_t>(given.result)), given.pick);
    return call ? Node{model::GivenResult{given.result, std::move(*call)}} : std::nullopt;
  }

  Node check(const model::GivenAgain& again) {
    requireInput();
    return again;
  }

  Node check(const model::ExpectOutcome& expectation) {
    requireInput();
    return expectation;
  }

  Node check(const ast::Hold& hold) {
    std::optional<model::Pattern> wanted = hold.reply ? command(hold.pattern, "hold reply", {}) : pattern(hold.pattern);
    if (!wanted) return std::nullopt;
    wanted->pick = hold.pick;
    return model::Hold{std::move(*wanted), hold.reply};
  }

  static Node check(const model::Release& release) { return release; }

  Node check(const ast::ExpectNoFlaw& expectation) {
    const auto* known = std::ranges::find(model::flawNames, expectation.flaw.text);
    if (known != model::flawNames.end()) {
      return model::ExpectNoFlaw{static_cast<model::Flaw>(known - model::flawNames.begin())};
    }
    workspace_.error(Code::NotAllowedHere, expectation.flaw.span, "a test cannot look for `{}`", expectation.flaw.text)
        .help = fmt::format("it can expect no {}", fmt::join(model::flawNames, ", no "));
    return std::nullopt;
  }

  Node check(const ast::MoveClock& move) {
    if (move.absolute) return model::SetClock{expressions_->check(move.time, timestampType)};
    return model::Advance{expressions_->check(move.time, durationType)};
  }

  Node check(const ast::ExpectMessages& expectation) {
    std::optional<model::Pattern> wanted = pattern(expectation.pattern);
    return wanted ? Node{model::ExpectMessages{std::move(*wanted), expectation.count, expectation.deadLetters}}
                  : std::nullopt;
  }

  Node check(const ast::ExpectInstance& expectation) {
    const TestedSaga* tested = findSaga(expectation.instance.saga, expectation.version);
    if (tested == nullptr) return std::nullopt;
    return model::ExpectInstance{
        instance(*tested, expectation.instance), expectation.status,
        expectation.state ? tested->scope.findState(workspace_, *expectation.state) : std::nullopt,
        data(*tested, expectation.data), expectation.version.has_value()};
  }

  Node check(const ast::Operate& operation) {
    hasInput_ = true;
    const TestedSaga* tested = findSaga(operation.instance.saga);
    if (tested == nullptr) return std::nullopt;
    model::Operate checked{operation.verb, instance(*tested, operation.instance), {}, data(*tested, operation.data)};
    if (const auto target = operation.target ? tested->scope.findLeaf(workspace_, *operation.target) : std::nullopt)
      checked.target = target->id;
    for (const model::FieldValue& value : checked.data) {
      if (value.field == model::keySlot.index)
        workspace_.error(Code::NotAssignable, workspace_.spanOf(value.value), "the key cannot be changed");
    }
    return checked;
  }

  Node check(const ast::Replay& replay) {
    hasInput_ = true;
    std::optional<model::Pattern> wanted = pattern(replay.pattern);
    return wanted ? Node{model::Replay{std::move(*wanted)}} : std::nullopt;
  }

  Node check(const ast::StartOnVersion& start) {
    const TestedSaga* tested = chooseVersion(start.saga, start.version);
    return tested != nullptr ? Node{model::StartOnVersion{tested->id}} : std::nullopt;
  }

  Node check(const ast::MigrateInstances& order) {
    hasInput_ = true;
    const TestedSaga* tested = chooseVersion(order.saga, order.version);
    if (tested == nullptr) return std::nullopt;
    model::MigrateInstances checked{tested->id};
    if (order.key) checked.key = expressions_->check(*order.key, tested->scope.saga.slots[model::keySlot].type);
    return checked;
  }

  Node check(const ast::Let& let) {
    expressions_->bindConstant(let);
    return std::nullopt;
  }

  Workspace& workspace_;
  Declarations& declarations_;
  std::map<model::SagaId, TestedSaga> sagas_;
  Names<std::uint32_t> chosen_;
  std::optional<Expressions> expressions_;
  Span span_;
  bool hasInput_ = false;
};

}  // namespace

void checkTests(Workspace& workspace, Declarations& declarations, const std::vector<ast::Test>& tests) {
  TestChecker checker{workspace, declarations};
  for (const ast::Test& test : tests) workspace.model.tests.push_back(checker.checkTest(test));
}

}  // namespace skald::compiler::semantic
