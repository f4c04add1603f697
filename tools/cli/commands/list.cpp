#include <fmt/format.h>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/api.hpp"

namespace skald::cli {
namespace {

std::vector<Cell> definitionRow(const Json& definition) {
  std::vector<std::string> services;
  for (const Json& service : definition["services"].children) services.push_back(service.text);
  const bool isCurrent = definition["current"].text == "true";
  return {{definition["saga"].text, Tone::Strong},
          {definition["version"].text + (isCurrent ? "" : " (not current)")},
          {definition["key"].text},
          {fmt::to_string(fmt::join(services, ", "))}};
}

std::vector<Cell> instanceRow(const Json& instance) {
  return {{instance["key"].text, Tone::Strong}, {instance["state"].text},        statusCell(instance["status"]),
          {instance["version"].text},           timeCell(instance["startedAt"]), timeCell(instance["updatedAt"])};
}

}  // namespace

Exit list(const ListOptions& options) {
  Api api{options};
  if (options.saga.empty() && !options.isFiltered() && options.order.empty()) {
    api.printList("/v1/definitions", {.all = true},
                  {{"SAGA", "VERSION", "KEY", "SERVICES"}, definitionRow, "No sagas."});
    return Exit::Success;
  }
  std::string target = "/v1/instances";
  addSelection(target, options);
  addParameter(target, "order", options.order);
  const auto row = [&](const Json& instance) {
    std::vector<Cell> cells = instanceRow(instance);
    cells.insert(cells.begin(), {options.saga.empty() ? instance["saga"].text : ""});
    cells.push_back(options.olderThan.empty() ? Cell{} : timeCell(instance["enteredAt"]));
    return cells;
  };
  api.printList(
      target, options.paging,
      {{"SAGA", "KEY", "STATE", "STATUS", "VERSION", "STARTED", "UPDATED", "IN STATE SINCE"}, row, "No instances."});
  return Exit::Success;
}

}  // namespace skald::cli
