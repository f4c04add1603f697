#pragma once

#include <map>
#include <set>

#include "compiler/bpmn/process.hpp"
#include "compiler/flow/shape.hpp"
#include "compiler/table/phrases.hpp"

namespace skald::compiler::bpmn {

/// A state becomes an activity, and its items events on that activity's boundary. No flow may cross the border of a
/// sub-process, so a move out of one ends in an escalation that its boundary catches.
class SagaTranslator {
 public:
  SagaTranslator(const model::Model& model, const Sources& sources, const model::Saga& saga)
      : shape_{model, saga}, phrases_{shape_, sources} {}

  [[nodiscard]] Process translate();

 private:
  using StateId = model::StateId;

  /// The process itself, or the inside of a state's sub-process.
  struct Scope {
    std::optional<ElementId> element;
    StateId state = model::rootState;
    Scope* outer = nullptr;
    Tails start;
    bool isForked = false;  ///< Its calls run beside the states in it.
                            // Exits and rollbacks are known by what they say.
    std::string plainExit;
    std::set<std::string> caught;
    std::map<std::pair<std::string, std::optional<StateId>>, ElementId> ends;
    std::map<std::string, ElementId> rollbacks;
  };

  /// Where statements are being drawn.
  struct Site {
    Scope* scope = nullptr;
    std::optional<StateId> owner;             ///< The state in `scope` that they belong to.
    std::optional<model::CallSiteId> hidden;  ///< The call that is drawn as the state itself.
    std::string loop;                         ///< Such as `for each in payees`.
    Tails* rejected = nullptr;
  };

  struct Move {
    StateId target;
    const model::Statement* statement = nullptr;  ///< Set while a `compensate` has not been drawn.
  };

  // In states.cpp.
  void addStart(const model::Start& start);
  void addState(StateId state);
  void addFinal(StateId state, const Site& site);
  void addLeaf(StateId state, const Site& site);
  [[nodiscard]] ElementId addWait(StateId state, const model::Item* ending, const Site& site, const Tails& tails);
  Scope& addSubProcess(StateId state, const Site& site);
  void addGroup(StateId state, const Site& site);
  void addItems(ElementId activity, const model::Item* ending, const Site& site);
  void addHandler(Element event, const model::Block& body, Site site);
  [[nodiscard]] std::optional<Site> soleCallOf(StateId state, Site site) const;
  [[nodiscard]] const model::Item* findEnding(StateId state, const auto& fits) const;
  [[nodiscard]] bool isDrawn(const model::Block& body) const;
  [[nodiscard]] std::vector<Signal> signalsOf(const model::Item& item, StateId owner, bool interrupts) const;
  [[nodiscard]] Signal timerOf(Signal::Type type, model::ExprId time) const;
  [[nodiscard]] std::string labelOf(const model::Item& item) const;
  [[nodiscard]] std::string describe(StateId state) const;

  // In statements.cpp.
  Tails addBlock(const model::Block& block, const Site& site, Tails tails);
  [[nodiscard]] Tails addStatement(const model::Statement& statement, const Site& site, const Tails& tails);
  [[nodiscard]] Tails addParallel(std::span<const model::Statement* const> calls, const Site& site, const Tails& tails);
  [[nodiscard]] Tails addBranches(const std::string& condition, const model::Block& then, const model::Block& otherwise,
                                  const Site& site, const Tails& tails);
  [[nodiscard]] Tails addOutgoing(model::MessageId message, const Site& site, const Tails& tails);
  ElementId addCall(model::CallSiteId call, const std::string& title, const Site& site, const Tails& tails);
  [[nodiscard]] Element taskFor(Kind kind, model::MessageId message, const std::string& note) const;
  [[nodiscard]] std::vector<const model::Block*> blocksOf(const model::Statement& statement) const;
  [[nodiscard]] bool acts(const model::Block& block) const;
  [[nodiscard]] bool acts(const model::Statement& statement) const;
  [[nodiscard]] bool ends(const model::Statement& statement) const;
  [[nodiscard]] bool onlyCalls(const model::Statement& statement) const;
  [[nodiscard]] std::string loopOf(const model::For& loop) const;

  // In moves.cpp.
  void addMove(const Move& move, const Site& site, Tails tails);
  void addExit(const Move& move, const Site& site, const Tails& tails);
  void addRollback(const Move& move, Scope& scope, const Tails& tails);
  void enter(StateId leaf, Scope& scope, const Tails& tails);
  void connectEntries();
  [[nodiscard]] bool staysIn(StateId state, StateId target) const;

  ElementId add(Element element, const Scope& scope, const Tails& tails = {}) {
    element.parent = scope.element;
    return process_.add(std::move(element), tails);
  }

  flow::Shape shape_;
  table::Phrases phrases_;
  Process process_;
  Scope top_;
  std::map<StateId, Scope> scopes_;
  std::map<StateId, ElementId> entrances_;
  /// The leaves that moves from outside a state go to, by that state and its child.
  std::map<StateId, std::map<StateId, std::set<StateId>>> entered_;
  std::vector<std::pair<std::size_t, StateId>> arrivals_;  ///< Flows, and the states that they lead to.
  mutable std::map<const model::Block*, bool> acting_;
};

}  // namespace skald::compiler::bpmn
