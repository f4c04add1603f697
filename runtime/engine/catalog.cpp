#include "runtime/engine/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/json.hpp"
#include "runtime/core/migration/code_outline.hpp"

namespace skald {
namespace {

std::pair<std::string_view, std::uint64_t> wayOf(const Catalog::Declaration& declaration) {
  const Program& program = *declaration.program;
  const Route& route = *declaration.route;
  return {route.slot ? std::string_view{program.slots[*route.slot].name} : std::string_view{},
          digestOfCode(program, route.value, ownNames(program))};
}

}  // namespace

Result<std::shared_ptr<const Catalog>> Catalog::make(std::vector<ProgramPointer> programs, const Standings& standings) {
  auto catalog = std::make_shared<Catalog>();
  std::ranges::sort(programs, {}, &Program::version);
  for (ProgramPointer& program : programs) {
    std::vector<ProgramPointer>& versions = catalog->sagas_[program->saga].programs;
    if (!versions.empty()) {
      const Program& earlier = *versions.back();
      if (earlier.types[earlier.keyType].kind != program->types[program->keyType].kind) {
        return Problem{"invalid_program", fmt::format("versions {} and {} of {} have keys of different types",
                                                      earlier.version, program->version, program->saga)};
      }
    }
    versions.push_back(std::move(program));
  }
  for (auto& [name, saga] : catalog->sagas_) {
    if (const auto standing = standings.find(name); standing != standings.end()) {
      if (saga.find(standing->second.chosen) != nullptr) saga.chosen = standing->second.chosen;
      saga.retired.insert(standing->second.retired.begin(), standing->second.retired.end());
    }
    saga.planMigrations();
    catalog->add(saga, saga.current());
    for (std::size_t version = saga.programs.size(); version-- > 0;) {
      if (saga.programs[version].get() != &saga.current()) catalog->add(saga, *saga.programs[version]);
    }
  }
  for (const auto& [name, topic] : catalog->topics_) {
    if (topic.kind == MessageKind::Command && topic.listeners.size() > 1) {
      return Problem{"invalid_program", fmt::format("a command has one owner, but both {} and {} handle {}",
                                                    topic.listeners[0].saga->current().saga,
                                                    topic.listeners[1].saga->current().saga, name)};
    }
  }
  return std::shared_ptr<const Catalog>{std::move(catalog)};
}

void Catalog::add(const Versions& saga, const Program& program) {
  for (const MessageType& message : program.messages) {
    Topic& topic = topics_.try_emplace(message.wireName, Topic{message.wireName, message.kind}).first->second;
    for (const std::string& name : {message.wireName, message.name}) {
      const auto alias = aliases_.try_emplace(foldName(name), &topic).first;
      if (alias->second != &topic) alias->second = nullptr;
    }
    if (message.kind == MessageKind::Command && std::ranges::count(services_, message.service) == 0) {
      services_.push_back(message.service);
    }
  }
  for (const MessageType& command : program.messages) {
    for (const auto* answers : {&command.returns, &command.rejects}) {
      for (const MessageId answer : *answers) {
        std::vector<std::string>& services = topics_.at(program.messages[answer].wireName).answersFor;
        if (std::ranges::count(services, command.service) == 0) services.push_back(command.service);
      }
    }
  }
  if (saga.retired.contains(program.version)) return;
  for (const Route& route : program.routes) {
    std::vector<Listener>& listeners = topics_.at(program.messages[route.message].wireName).listeners;
    if (listeners.empty() || listeners.back().saga != &saga) listeners.push_back({&saga});
    Listener& listener = listeners.back();
    listener.declarations.push_back({&program, route.message, &route});
    if (wayOf(listener.declarations.back()) != wayOf(listener.declarations.front())) listener.routesDiffer = true;
  }
}

const Versions* Catalog::saga(std::string_view name) const {
  if (const auto exact = sagas_.find(name); exact != sagas_.end()) return &exact->second;
  const std::string folded = foldName(name);
  const Versions* match = nullptr;
  for (const auto& [candidate, versions] : sagas_) {
    if (foldName(candidate) == folded && std::exchange(match, &versions) != nullptr) return nullptr;
  }
  return match;
}

Result<const Versions*> Catalog::needSaga(std::string_view name) const {
  if (const Versions* versions = saga(name)) return versions;
  std::vector<std::string_view> names;
  names.reserve(sagas_.size());
  for (const auto& entry : sagas_) names.emplace_back(entry.first);
  return Problem{"unknown_saga", fmt::format("there is no saga {}; there are: {}", name, fmt::join(names, ", "))};
}

const Catalog::Topic* Catalog::topic(std::string_view type) const {
  if (const auto exact = topics_.find(type); exact != topics_.end()) return &exact->second;
  const auto alias = aliases_.find(foldName(type));
  return alias == aliases_.end() ? nullptr : alias->second;
}

bool Catalog::hears(std::string_view wireName) const {
  const auto found = topics_.find(wireName);
  return found != topics_.end() && !found->second.listeners.empty();
}

}  // namespace skald
