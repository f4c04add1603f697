#include "compiler/bpmn/process.hpp"

#include <fmt/format.h>

#include "runtime/core/result.hpp"

namespace skald::compiler::bpmn {

ElementId Process::add(Element element, const Tails& tails) {
  if (elements.size() == maxElements) {
    throw Refused{
        {"too_large", fmt::format("{} needs more than {} BPMN elements; use --format dot", name, maxElements)}};
  }
  const ElementId id = elements.add(std::move(element));
  connect(tails, id);
  return id;
}

void Process::connect(const Tails& tails, ElementId to) {
  for (const Tail& tail : tails) {
    if (tail.from) flows.push_back({*tail.from, to, tail.name, tail.condition, tail.isDefault, tail.isAside});
  }
}

}  // namespace skald::compiler::bpmn
