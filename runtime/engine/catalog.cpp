#include "runtime/engine/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/core/json.hpp"

namespace skald {

Result<std::shared_ptr<const Catalog>> Catalog::make(std::vector<ProgramPointer> programs) {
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
  for (const auto& [name, saga] : catalog->sagas_) {
    for (std::size_t version = saga.programs.size(); version-- > 0;) catalog->add(saga, *saga.programs[version]);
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
  for (const Route& route : program.routes) {
    std::vector<Listener>& listeners = topics_.at(program.messages[route.message].wireName).listeners;
    if (listeners.empty() || listeners.back().saga != &saga) listeners.push_back({&saga});
    listeners.back().declarations.push_back({&program, route.message, &route});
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
