#include "compiler/choreography/broker_topology.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "compiler/source/unicode.hpp"

namespace skald::compiler {
namespace {

[[noreturn]] void refuseDefinitions(std::string message) { throw Refused{{"bad_definitions", std::move(message)}}; }

/// An item of one of the export's lists.
struct Definition {
  const nlohmann::json& json;
  std::string_view list;
  std::size_t index;

  [[nodiscard]] std::string text(const char* name, const std::string& otherwise = {}) const {
    const auto found = json.find(name);
    return found != json.end() && found->is_string() ? found->get<std::string>() : otherwise;
  }
  /// The second name is the one that `rabbitmqctl list_bindings` uses.
  [[nodiscard]] std::string need(const char* name, const char* otherName = "") const {
    const auto found = json.contains(name) ? json.find(name) : json.find(otherName);
    if (found == json.end() || !found->is_string())
      refuseDefinitions(fmt::format("{}[{}] has no `{}`", list, index, name));
    return found->get<std::string>();
  }
};

void forEachDefinition(const nlohmann::json& document, const char* list, const auto& visit) {
  const auto items = document.find(list);
  if (items == document.end() || !items->is_array()) {
    refuseDefinitions(fmt::format("it has no list `{}`; make it with `rabbitmqctl export_definitions FILE`", list));
  }
  for (std::size_t index = 0; index < items->size(); ++index) visit(Definition{(*items)[index], list, index});
}

nlohmann::json parseDefinitions(std::string_view bytes) {
  const DecodedText decoded = decodeText(bytes);
  if (decoded.problem) refuseDefinitions(*decoded.problem);
  try {
    return nlohmann::json::parse(decoded.text);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    refuseDefinitions(fmt::format("it is not JSON:{}", cause.substr(cause.find(']') + 1, 200)));
  }
}

}  // namespace

Result<std::map<std::string, BrokerTopology>> readDefinitions(std::string_view bytes) try {
  const nlohmann::json document = parseDefinitions(bytes);
  std::map<std::string, BrokerTopology> hosts;
  forEachDefinition(document, "queues",
                    [&](const Definition& queue) { hosts[queue.text("vhost")].queues.insert(queue.need("name")); });
  forEachDefinition(document, "bindings", [&](const Definition& binding) {
    const std::string source = binding.need("source", "source_name");
    if (source.empty()) return;
    BrokerTopology::Exchange& exchange = hosts[binding.text("vhost")].exchanges[source];
    // The built-in exchanges are not exported.
    if (source == "amq.topic" || source == "amq.direct") exchange.type = source.substr(4);
    exchange.bindings.push_back({binding.need("destination", "destination_name"),
                                 binding.need("destination_type", "destination_kind") == "queue",
                                 binding.text("routing_key")});
  });
  forEachDefinition(document, "exchanges", [&](const Definition& definition) {
    BrokerTopology::Exchange& exchange = hosts[definition.text("vhost")].exchanges[definition.need("name")];
    exchange.type = definition.text("type", exchange.type);
    if (const auto arguments = definition.json.find("arguments"); arguments != definition.json.end()) {
      const Definition settings{*arguments};
      exchange.alternate = settings.text("alternate-exchange");
      exchange.type = settings.text("x-delayed-type", exchange.type);
    }
  });
  return hosts;
} catch (const Refused& refusal) {
  return refusal.problem;
}

}  // namespace skald::compiler
