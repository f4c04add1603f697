#include "compiler/table/transition_table.hpp"

#include <fmt/format.h>

#include <array>

#include "compiler/flow/conditions.hpp"
#include "compiler/table/listings.hpp"

namespace skald::compiler::table {
namespace {

using flow::Items;
using flow::OwnedItem;
using model::MessageId;
using model::StateId;

std::string_view wordFor(Fallback fallback) {
  switch (fallback) {
    case Fallback::Illegal: return "illegal";
    case Fallback::Repeat: return "duplicate";
    case Fallback::NewRun: return "new run";
    case Fallback::Counted: return "counted";
    case Fallback::Late: return "late";
    default: return {};
  }
}

class TableBuilder {
 public:
  TableBuilder(const model::Model& model, const Sources& sources, const model::Saga& saga)
      : shape_{model, saga}, overview_{shape_}, phrases_{shape_, sources} {
    for (const model::Start& start : saga.starts) starts_[start.trigger.message].push_back(&start);
    for (const model::Route& route : saga.routes) routes_[route.message] = &route;
  }

  void fill(TransitionTable& table) const {
    table.columns = columns();
    Row& first = table.rows.emplace_back(Row{"(start)"});
    for (const Column& column : table.columns)
      first.cells.push_back(column.message ? startCell(*column.message) : Cell{});
    for (const StateId leaf : shape_.leaves()) {
      Row& row = table.rows.emplace_back(Row{shape_[leaf].name, leaf});
      for (const Column& column : table.columns) row.cells.push_back(cellOf(leaf, column));
    }
    table.listings = listingsOf(shape_, overview_, phrases_);
  }

 private:
  template <class Kind>
  [[nodiscard]] bool hasItem() const {
    return std::ranges::any_of(
        shape_.saga.states, [](const model::State& state) { return std::ranges::any_of(state.items, flow::is<Kind>); });
  }

  [[nodiscard]] std::vector<Column> columns() const {
    std::vector<Column> list{{"on entry", ColumnKind::Entry}};
    std::set<MessageId> listed;
    const auto add = [&](MessageId id) {
      constexpr std::array kinds{ColumnKind::Event, ColumnKind::Command, ColumnKind::Reply};
      const model::Message& message = shape_.model.messages[id];
      if (listed.insert(id).second)
        list.push_back({message.name, kinds.at(static_cast<std::size_t>(message.kind)), id});
    };
    for (const model::Start& start : shape_.saga.starts) add(start.trigger.message);
    for (const StateId state : shape_.states()) {
      for (const model::CallSiteId site : shape_.outlineOf(shape_[state].entry).calls) {
        std::ranges::for_each(flow::answersOf(shape_.model.messages[shape_.commandOf(site)]), add);
      }
      for (const model::Item& item : shape_[state].items) {
        for (const model::Trigger& trigger : model::triggersOf(item)) add(trigger.message);
      }
      for (const MessageId command : shape_.callsOf(state))
        std::ranges::for_each(flow::answersOf(shape_.model.messages[command]), add);
    }
    if (!shape_.saga.callSites.empty()) list.push_back({"on fault", ColumnKind::Fault});
    if (hasItem<model::OnDone>()) list.push_back({"on done", ColumnKind::Done});
    if (hasItem<model::OnSettled>()) list.push_back({"on settled", ColumnKind::Settled});
    if (hasItem<model::When>()) list.push_back({"on condition", ColumnKind::When});
    list.push_back({"on timeout", ColumnKind::Timeout});
    return list;
  }

  [[nodiscard]] Cell cellOf(StateId leaf, const Column& column) const {
    if (column.message) return messageCell(leaf, *column.message);
    switch (column.kind) {
      case ColumnKind::Entry: return entryCell(leaf);
      case ColumnKind::Fault: return faultCell(leaf);
      case ColumnKind::Done: return listCell(leaf, flow::is<model::OnDone>);
      case ColumnKind::Settled: return listCell(leaf, flow::is<model::OnSettled>);
      case ColumnKind::When: return listCell(leaf, flow::is<model::When>);
      default: return timeoutCell(leaf);
    }
  }

  /// `condition: outcome`, with an outcome of several parts in parentheses.
  static std::string under(const std::string& condition, const std::string& outcome) {
    if (condition.empty()) return outcome;
    return fmt::format("{}: {}", condition, outcome.find(';') == std::string::npos ? outcome : "(" + outcome + ")");
  }

  [[nodiscard]] std::string guardOf(std::optional<model::ExprId> guard) const {
    return guard ? "if " + phrases_.expression(*guard) : "";
  }

  [[nodiscard]] std::string originOf(StateId leaf, StateId owner) const {
    if (owner == leaf) return {};
    return fmt::format(" (from {})", owner == model::rootState ? "saga" : shape_[owner].name);
  }

  [[nodiscard]] std::string describe(StateId leaf, const OwnedItem& owned) const {
    const model::Item& item = *owned.item;
    constexpr std::array disposals{"defer", "ignore", "reject"};
    const auto* dispose = std::get_if<model::Dispose>(&item.node);
    const bool named = flow::is<model::OnAll>(item) || flow::is<model::When>(item) || flow::is<model::Timer>(item);
    return under(joinParts({named ? phrases_.trigger(item) : "", guardOf(item.guard)}, " "),
                 dispose != nullptr ? disposals.at(static_cast<std::size_t>(dispose->disposal))
                                    : phrases_.outcome(item.body, "stay")) +
           originOf(leaf, owned.owner);
  }

  /// Items of which the first that fits wins.
  [[nodiscard]] Cell choiceCell(StateId leaf, Items items, Fallback fallback, std::string_view otherwise) const {
    const auto last = std::ranges::find_if(items, [](const OwnedItem& owned) { return !owned.item->guard; });
    if (last != items.end()) items.erase(last + 1, items.end());
    Cell cell{{}, flow::oneAlwaysFits(shape_.model, items) ? Fallback::Taken : fallback};
    std::vector<std::string> parts;
    for (const OwnedItem& owned : items) {
      cell.items.push_back(owned.item);
      parts.push_back(describe(leaf, owned));
    }
    if (cell.fallback != Fallback::Taken) parts.emplace_back(otherwise);
    cell.text = joinParts(parts, "; else ");
    return cell;
  }

  [[nodiscard]] Cell messageCell(StateId leaf, MessageId message) const {
    Items items = shape_.itemsFor(leaf, message);
    std::optional<Fallback> fallback;
    for (const auto& [owner, command] : overview_.openIn(leaf)) {
      const auto answered = shape_.answeredBy(message);
      if (std::ranges::find(answered, command) == answered.end()) continue;
      fallback = shape_.counts(owner, command, message) ? Fallback::Counted : Fallback::Illegal;
    }
    if (!fallback && !shape_.answeredBy(message).empty()) {
      std::erase_if(items, [&](const OwnedItem& owned) { return !shape_.comesUnasked(owned.owner, message); });
      fallback = Fallback::Late;
    }
    if (starts_.contains(message)) {
      fallback = shape_[leaf].isFinal() && shape_.saga.reusableKey ? Fallback::NewRun : Fallback::Repeat;
    }
    if (!overview_.waitsIn(leaf) || !findsFinished(leaf, message)) return {};
    const Fallback rest = fallback.value_or(Fallback::Illegal);
    return choiceCell(leaf, std::move(items), rest, wordFor(rest));
  }

  /// A message that is correlated by a data field finds only running instances.
  [[nodiscard]] bool findsFinished(StateId leaf, MessageId message) const {
    const auto route = routes_.find(message);
    return !shape_[leaf].isFinal() || route == routes_.end() || route->second->slot == model::keySlot;
  }

  [[nodiscard]] Cell startCell(MessageId message) const {
    const auto starts = starts_.find(message);
    const auto route = routes_.find(message);
    if (starts == starts_.end()) {
      if (route == routes_.end() || !shape_.answeredBy(message).empty()) return {};
      const model::Missing missing = route->second->missing;
      if (missing == model::Missing::Defer)
        return {{}, Fallback::Taken, "defer " + formatDuration(route->second->deferFor)};
      return {{}, Fallback::Taken, missing == model::Missing::Ignore ? "ignore" : "reject"};
    }
    std::vector<std::string> parts;
    for (const model::Start* start : starts->second)
      parts.push_back(under(guardOf(start->guard), phrases_.outcome(start->body, "")));
    return {{}, Fallback::Taken, joinParts(parts, "; else ")};
  }

  [[nodiscard]] Cell entryCell(StateId leaf) const {
    std::vector<std::string> parts;
    for (const StateId state : shape_.chainOf(leaf)) {
      const std::string outcome = phrases_.outcome(shape_[state].entry, "");
      if (!outcome.empty()) parts.insert(parts.begin(), outcome + originOf(leaf, state));
    }
    return {{}, Fallback::Nothing, joinParts(parts, "; ")};
  }

  [[nodiscard]] Cell faultCell(StateId leaf) const {
    Cell cell;
    std::vector<std::string> parts;
    std::set<std::string> outcomes;
    for (const auto& [owner, command] : overview_.openIn(leaf)) {
      const Cell one = choiceCell(leaf, shape_.faultItemsFor(leaf, command), Fallback::Nothing, "stay pending");
      for (const model::Item* item : one.items) {
        if (std::ranges::find(cell.items, item) == cell.items.end()) cell.items.push_back(item);
      }
      outcomes.insert(one.text);
      parts.push_back(under(shape_.nameOf(command), one.text));
    }
    cell.text = outcomes.size() == 1 ? *outcomes.begin() : joinParts(parts, "; ");
    return cell;
  }

  /// Items that each run for a reason of their own.
  [[nodiscard]] Cell listCell(StateId leaf, bool (*isListed)(const model::Item&)) const {
    Cell cell;
    std::vector<std::string> parts;
    for (const StateId state : shape_.chainOf(leaf)) {
      for (const model::Item& item : shape_[state].items) {
        if (!isListed(item)) continue;
        cell.items.push_back(&item);
        parts.push_back(describe(leaf, {state, &item}));
      }
    }
    cell.text = joinParts(parts, "; ");
    return cell;
  }

  [[nodiscard]] Cell timeoutCell(StateId leaf) const {
    Cell cell = listCell(leaf, flow::is<model::Timer>);
    const auto waitsForever = [&](StateId state) { return shape_[state].waitForever.has_value(); };
    if (!cell.text.empty()) return cell;
    if (std::ranges::any_of(shape_.chainOf(leaf), waitsForever)) cell.text = "wait forever";
    if (shape_.isManual(leaf)) cell.text = "manual";
    return cell;
  }

  flow::Shape shape_;
  flow::Overview overview_;
  Phrases phrases_;
  std::map<MessageId, std::vector<const model::Start*>> starts_;
  std::map<MessageId, const model::Route*> routes_;
};

}  // namespace

TransitionTable buildTable(const model::Model& model, const Sources& sources, model::SagaId saga) {
  TransitionTable table{saga, model.sagas[saga].name, model.sagas[saga].version};
  TableBuilder{model, sources, model.sagas[saga]}.fill(table);
  return table;
}

std::vector<Listing> partsOf(const TransitionTable& table) {
  if (table.isChoreography) return table.listings;
  Listing listing{"Transitions", {"State"}};
  for (const Column& column : table.columns) listing.headings.push_back(column.name);
  for (const Row& row : table.rows) {
    std::vector<std::string>& texts = listing.rows.emplace_back(1, row.name);
    for (const Cell& cell : row.cells) texts.push_back(cell.text);
  }
  std::vector<Listing> parts = table.listings;
  parts.insert(parts.begin(), std::move(listing));
  return parts;
}

std::string titleOf(const TransitionTable& table) {
  return table.isChoreography ? "Choreography " + table.name : fmt::format("{} version {}", table.name, table.version);
}

}  // namespace skald::compiler::table
