#include "compiler/choreography/declare.hpp"

#include <fmt/format.h>

#include <map>

namespace skald::compiler {

choreography::Declaration declare(const model::Model& model, const model::Choreography& source) {
  choreography::Declaration declared{source.name, source.doc, source.key};
  std::map<model::MessageId, choreography::TypeIndex> numbers;
  const auto number = [&](const std::vector<model::Use<model::MessageId>>& uses) {
    std::vector<choreography::TypeIndex> types;
    for (const auto& use : uses) {
      const auto [entry, isNew] = numbers.try_emplace(use.id, static_cast<choreography::TypeIndex>(numbers.size()));
      types.push_back(entry->second);
      if (!isNew) continue;
      const model::Message& message = model.messages[use.id];
      const std::vector<model::Field>& fields = model.recordOf(use.id).fields;
      const auto key = std::ranges::find(fields, source.key, &model::Field::name);
      declared.messages.push_back({message.name, message.wireName, message.kind == model::MessageKind::Command,
                                   key == fields.end() ? "" : key->wireName});
    }
    return types;
  };
  declared.starts = number(source.starts);
  for (const model::Reaction& one : source.reactions) {
    declared.reactions.push_back(
        {one.participant, one.optional, number(one.triggers), number(one.outcomes), one.allOutcomes, one.within});
  }
  declared.ends = number(source.ends);
  return declared;
}

Result<choreography::Declarations> declareAll(const Compilation& compilation) {
  std::map<std::string, std::pair<Span, choreography::Declaration>> byName;
  for (const model::Choreography& source : compilation.model.choreographies) {
    const choreography::Declaration declared = declare(compilation.model, source);
    const auto& [span, first] = byName.try_emplace(source.name, source.span, declared).first->second;
    if (first == declared) continue;
    return Problem{
        "invalid_program",
        fmt::format("{} and {} both declare the choreography {}, and differ: name only one of the files",
                    locate(compilation.sources, span), locate(compilation.sources, source.span), source.name)};
  }
  choreography::Declarations all;
  for (auto& [name, entry] : byName) all.push_back(std::move(entry.second));
  return all;
}

}  // namespace skald::compiler
