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
          {definition["version"].text + (isCurrent ? "" : " (older)")},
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
  if (options.saga.empty()) {
    api.printList("/v1/definitions", {.all = true},
                  {{"SAGA", "VERSION", "KEY", "SERVICES"}, definitionRow, "No sagas."});
    return Exit::Success;
  }
  std::string target = instancesPath(options.saga);
  addParameter(target, "state", options.state);
  addParameter(target, "status", options.status);
  if (const std::size_t equals = options.where.find('='); equals != std::string::npos) {
    addParameter(target, "data." + options.where.substr(0, equals), options.where.substr(equals + 1));
  }
  api.printList(target, options.paging,
                {{"KEY", "STATE", "STATUS", "VERSION", "STARTED", "UPDATED"}, instanceRow, "No instances."});
  return Exit::Success;
}

}  // namespace skald::cli
