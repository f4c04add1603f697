#include "tools/lsp/features/ties.hpp"

namespace skald::lsp {
namespace {

class TieFinder {
 public:
  explicit TieFinder(const Snapshot& snapshot) : snapshot_{snapshot}, model_{snapshot.model()} {}

  std::vector<Tie> find() {
    for (const auto& [one, other] : snapshot_.analysis().names.namesakes) ties_.push_back({TieKind::Joint, one, other});
    forPairs(model_.messages, &model::Message::wireName, [&](const auto& one, const auto& other) {
      tieOnWire(one, other);
      tieMembers(model_.records[one.record].type, model_.records[other.record].type);
    });
    const auto same = [&](const auto& one, const auto& other) {
      ties_.push_back({TieKind::Same, one.span, other.span});
    };
    forPairs(model_.sagas, &model::Saga::name, same);
    forPairs(model_.services, &model::Service::name, same);
    for (const model::Saga& saga : model_.sagas) {
      for (const model::Migration& migration : saga.migrations) {
        if (const model::Saga* origin = snapshot_.originOf(saga, migration)) tieCarried(*origin, saga, migration);
      }
    }
    return std::move(ties_);
  }

 private:
  /// Visits the rows that have one name and whose files meet.
  template <class Rows, class Name, class Visit>
  void forPairs(const Rows& rows, Name name, const Visit& visit) {
    std::map<std::string_view, std::vector<decltype(&*rows.begin())>> groups;
    for (const auto& row : rows) {
      auto& earlier = groups[row.*name];
      // The latest one that it meets is enough, as that one is tied to the others.
      const auto match = std::find_if(earlier.rbegin(), earlier.rend(), [&](const auto* other) {
        return snapshot_.meet(other->span.file, row.span.file);
      });
      if (match != earlier.rend()) visit(**match, row);
      earlier.push_back(&row);
    }
  }

  template <class Named>
  void tieOnWire(const Named& one, const Named& other) {
    const bool byName = one.name == one.wireName && other.name == other.wireName;
    ties_.push_back({byName ? TieKind::Same : TieKind::Wire, one.span, other.span});
  }

  void tieMembers(model::TypeId oneId, model::TypeId otherId) {
    if (oneId == otherId || !compared_.emplace(oneId, otherId).second) return;
    const model::Type& one = model_.types[oneId];
    const model::Type& other = model_.types[otherId];
    if (one.kind == model::TypeKind::Record && other.kind == one.kind) {
      for (const model::Field& field : model_.records[one.record].fields) {
        for (const model::Field& twin : model_.records[other.record].fields) {
          if (twin.wireName != field.wireName) continue;
          tieOnWire(field, twin);
          tieMembers(field.type, twin.type);
        }
      }
    } else if (one.kind == model::TypeKind::Enum && other.kind == one.kind) {
      for (const model::EnumCase& choice : model_.enums[one.enumeration].cases) {
        for (const model::EnumCase& twin : model_.enums[other.enumeration].cases) {
          if (twin.wireName == choice.wireName) tieOnWire(choice, twin);
        }
      }
    } else {
      const auto inner = [](model::TypeId id, const model::Type& type) {
        return type.kind >= model::TypeKind::Optional && type.kind <= model::TypeKind::Map ? type.element : id;
      };
      tieMembers(inner(oneId, one), inner(otherId, other));
      tieMembers(one.key, other.key);
    }
  }

  void tieCarried(const model::Saga& origin, const model::Saga& saga, const model::Migration& migration) {
    for (const model::State& old : origin.states) {
      const model::State* state = findNamed(saga.states, old.name);
      const bool isMapped = std::ranges::count(migration.states, old.name, &model::StateMapping::from) > 0;
      if (old.parent && state != nullptr && !isMapped)
        ties_.push_back({TieKind::Carried, old.span, state->span, &migration});
    }
    for (const model::Slot& old : origin.slots) {
      const model::Slot* slot = findNamed(saga.slots, old.name);
      if (slot == nullptr || old.name.empty() || std::ranges::count(migration.dropped, old.name) > 0) continue;
      if (old.lookup == model::Lookup::Key) {
        ties_.push_back({TieKind::Joint, old.span, slot->span});
      } else if (model_.nameOf(old.type) == model_.nameOf(slot->type)) {
        ties_.push_back({TieKind::Carried, old.span, slot->span, &migration});
      }
    }
  }

  const Snapshot& snapshot_;
  const model::Model& model_;
  std::vector<Tie> ties_;
  std::set<std::pair<model::TypeId, model::TypeId>> compared_;
};

}  // namespace

std::vector<Tie> tiesOf(const Snapshot& snapshot) { return TieFinder{snapshot}.find(); }

std::set<Span> tiedTo(Span declaration, const std::vector<Tie>& ties, TieKind loosest) {
  std::multimap<Span, Span> neighbours;
  for (const Tie& tie : ties) {
    if (tie.kind <= loosest) neighbours.insert({{tie.one, tie.other}, {tie.other, tie.one}});
  }
  std::set<Span> reached;
  for (std::vector<Span> work{declaration}; !work.empty();) {
    const Span next = work.back();
    work.pop_back();
    if (!reached.insert(next).second) continue;
    for (auto [tie, end] = neighbours.equal_range(next); tie != end; ++tie) work.push_back(tie->second);
  }
  return reached;
}

}  // namespace skald::lsp
