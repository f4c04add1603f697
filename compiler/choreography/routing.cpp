#include "compiler/choreography/routing.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cctype>
#include <deque>

#include "runtime/core/json.hpp"

namespace skald::compiler {
namespace {

using choreography::MessageType;

std::vector<std::string> topicWords(const std::string& text) {
  std::vector<std::string> words;
  boost::split(words, text, [](char byte) { return byte == '.'; });
  return words;
}

/// `*` stands for one word, and `#` for any number.
bool matchesTopic(const std::string& pattern, const std::string& key) {
  const std::vector<std::string> words = topicWords(key);
  std::vector<bool> consumed(words.size() + 1);  // whether the pattern so far can take that many words
  consumed[0] = true;
  for (const std::string& part : topicWords(pattern)) {
    std::vector<bool> next(consumed.size());
    for (std::size_t count = 0; count < next.size(); ++count) {
      next[count] = part == "#" ? consumed[count] || (count > 0 && next[count - 1])
                                : count > 0 && consumed[count - 1] && (part == "*" || part == words[count - 1]);
    }
    consumed = std::move(next);
  }
  return consumed.back();
}

/// `Shop.BillingService_v2` gives `shop`, `billing`, `service` and `v2`.
std::vector<std::string> queueWords(std::string_view name) {
  std::vector<std::string> words(1);
  unsigned char before = 0;
  for (const char byte : name) {
    const auto letter = static_cast<unsigned char>(byte);
    const bool separates = std::isalnum(letter) == 0 && letter < 0x80;
    if (separates || (std::isupper(letter) != 0 && std::islower(before) != 0)) words.emplace_back();
    if (!separates) words.back() += byte;
    before = letter;
  }
  std::erase(words, "");
  std::ranges::transform(words, words.begin(), foldName);
  return words;
}

bool fitsPattern(const std::string& pattern, const std::string& queue) {
  return pattern == queue || ::fnmatch(pattern.c_str(), queue.c_str(), FNM_NOESCAPE) == 0;
}

class RoutingCheck {
 public:
  RoutingCheck(const choreography::Declaration& checked, const choreography::Declarations& all,
               const BrokerTopology& topology, const RoutingNames& names)
      : checked_{checked}, all_{all}, topology_{topology}, names_{names}, types_{checked.messages} {
    for (MessageType& type : types_) {
      if (!names.space.empty() && type.wireName == type.name) type.wireName = names.space + '.' + type.name;
    }
    for (const choreography::Declaration& one : all) {
      for (const std::string& service : one.services()) services_[foldName(service)] = service;
    }
    shared_.insert(names.exchanges.begin(), names.exchanges.end());
    for (const auto& [name, exchange] : topology.exchanges) {
      const auto namesType = [&](const BrokerTopology::Binding& binding) {
        return std::ranges::any_of(types_, [&](const MessageType& type) { return isKeyOf(type, binding.routingKey); });
      };
      if (routesByKey(exchange) && std::ranges::any_of(exchange.bindings, namesType)) shared_.insert(name);
    }
  }

  std::vector<Subscription> compare() {
    for (choreography::TypeIndex type = 0; type < types_.size(); ++type) compare(type);
    return std::move(found_);
  }

 private:
  using Path = std::vector<std::string>;

  static bool routesByKey(const BrokerTopology::Exchange& exchange) {
    return exchange.type == "topic" || exchange.type == "direct";
  }

  /// NServiceBus's direct topology writes `-` for `.`.
  static bool isKeyOf(const MessageType& type, std::string key) {
    if (key.ends_with(".#")) key.resize(key.size() - 2);
    if (type.isCalled(key)) return true;
    std::ranges::replace(key, '-', '.');
    return type.isCalled(key);
  }

  /// An endpoint has an exchange and a queue of one name, often that of its message. Faults have `--` in theirs, and a
  /// nested type has `-` for `+`.
  [[nodiscard]] bool isExchangeOf(const MessageType& type, std::string name) const {
    if (topology_.queues.contains(name) || name.find("--") != std::string::npos) return false;
    if (type.isCalled(name)) return true;
    std::ranges::replace(name, '-', '+');
    return name.find(':') != std::string::npos && type.isCalled(name);
  }

  static bool passes(const MessageType& type, const BrokerTopology::Exchange& exchange, const std::string& key,
                     bool isOwnExchange) {
    return !routesByKey(exchange) || isKeyOf(type, key) || (isOwnExchange && key.empty()) ||
           (exchange.type == "topic" && matchesTopic(key, type.wireName));
  }

  /// The shortest path to each queue that a published message reaches.
  [[nodiscard]] std::map<std::string, Path> queuesReachedBy(const MessageType& type, Path& entries) const {
    std::map<std::string, Path> reached;
    std::set<std::string> visited;
    std::deque<Path> open;
    const auto visit = [&](Path path, const std::string& exchange) {
      if (!visited.insert(exchange).second || !topology_.exchanges.contains(exchange)) return;
      path.push_back(exchange);
      open.push_back(std::move(path));
    };
    for (const auto& [name, exchange] : topology_.exchanges) {
      if (isExchangeOf(type, name)) entries.push_back(name);
    }
    if (entries.empty()) entries.assign(shared_.begin(), shared_.end());
    for (const std::string& entry : entries) visit({}, entry);
    for (; !open.empty(); open.pop_front()) {
      const Path& path = open.front();
      const BrokerTopology::Exchange& exchange = topology_.exchanges.at(path.back());
      bool isRouted = false;
      for (const BrokerTopology::Binding& binding : exchange.bindings) {
        if (!passes(type, exchange, binding.routingKey, isExchangeOf(type, path.front()))) continue;
        isRouted = true;
        if (!binding.toQueue) {
          visit(path, binding.destination);
        } else if (const auto [entry, isNew] = reached.try_emplace(binding.destination, path); isNew) {
          entry->second.push_back(binding.destination);
        }
      }
      if (!isRouted) visit(path, exchange.alternate);
    }
    return reached;
  }

  /// The one that is given, else the service whose name comes first among the queue's words.
  [[nodiscard]] std::string serviceOf(const std::string& queue) const {
    for (const auto& [service, pattern] : names_.queues) {
      if (fitsPattern(pattern, queue)) return service;
    }
    const std::vector<std::string> words = queueWords(queue);
    std::string longest;
    for (std::size_t first = 0; first < words.size() && longest.empty(); ++first) {
      std::string joined;
      for (std::size_t last = first; last < words.size(); ++last) {
        if (const auto known = services_.find(joined += words[last]); known != services_.end()) longest = known->second;
      }
    }
    return longest;
  }

  [[nodiscard]] bool isIgnored(const std::string& queue) const {
    return queue.ends_with("_error") || queue.ends_with("_skipped") || queue.ends_with("_fault") ||
           queue == "skald-tap" ||
           std::ranges::any_of(names_.ignored, [&](const std::string& pattern) { return fitsPattern(pattern, queue); });
  }

  [[nodiscard]] bool isDeclared(const std::string& service, const MessageType& type) const {
    return std::ranges::any_of(all_, [&](const choreography::Declaration& one) {
      const auto own = one.typeCalled(type.wireName);
      return own && std::ranges::any_of(one.reactions, [&](const choreography::Reaction& reaction) {
               return reaction.service == service && reaction.isTriggeredBy(*own);
             });
    });
  }

  /// A command is sent straight to a queue, which needs no binding.
  [[nodiscard]] Path pathFor(const MessageType& type, const std::string& service,
                             const std::map<std::string, Path>& reached) const {
    const auto isOwn = [&](const std::string& queue) {
      const std::string owner = serviceOf(queue);
      return !isIgnored(queue) &&
             (owner == service || (owner.empty() && type.isCommand && foldName(queue) == foldName(type.name)));
    };
    for (const auto& [queue, path] : reached) {
      if (isOwn(queue)) return path;
    }
    const auto direct = type.isCommand ? std::ranges::find_if(topology_.queues, isOwn) : topology_.queues.end();
    return direct == topology_.queues.end() ? Path{} : Path{*direct};
  }

  [[nodiscard]] static std::string whyMissing(const MessageType& type, const std::string& service,
                                              const Path& entries) {
    if (type.isCommand) return fmt::format("{} has no queue to send {} to", service, type.name);
    if (entries.empty()) return fmt::format("{} is to react to {}, which has no exchange", service, type.name);
    return fmt::format("{} is to react to {}, but no queue of it is bound to {}", service, type.name,
                       fmt::join(entries, " or "));
  }

  void compare(choreography::TypeIndex index) {
    using enum Subscription::Verdict;
    const MessageType& type = types_[index];
    Path entries;
    std::map<std::string, Path> reached = queuesReachedBy(type, entries);
    for (const choreography::Reaction& reaction : checked_.reactions) {
      if (!reaction.isTriggeredBy(index)) continue;
      const std::string& service = reaction.service;
      if (const Path path = pathFor(type, service, reached); path.empty()) {
        found_.push_back({reaction.optional ? OptionalMissing : Missing,
                          type.name,
                          service,
                          {},
                          whyMissing(type, service, entries)});
      } else {
        found_.push_back({Routed, type.name, service, path,
                          fmt::format("{} gets {} through {}", service, type.name, fmt::join(path, " -> "))});
        reached.erase(path.back());
      }
    }
    for (const auto& [queue, path] : reached) {
      const std::string service = serviceOf(queue);
      if (isIgnored(queue) || isDeclared(service, checked_.messages[index])) continue;
      found_.push_back({Undeclared, type.name, service, path,
                        fmt::format("{} gets {} through {}", service.empty() ? "the queue " + queue : service,
                                    type.name, fmt::join(path, " -> "))});
    }
  }

  const choreography::Declaration& checked_;
  const choreography::Declarations& all_;
  const BrokerTopology& topology_;
  const RoutingNames& names_;
  std::vector<MessageType> types_;
  std::map<std::string, std::string> services_;  // by the folded name
  std::set<std::string> shared_;                 // exchanges that route several types by their keys
  std::vector<Subscription> found_;
};

}  // namespace

std::vector<Subscription> compareRouting(const choreography::Declaration& checked,
                                         const choreography::Declarations& all, const BrokerTopology& topology,
                                         const RoutingNames& names) {
  return RoutingCheck{checked, all, topology, names}.compare();
}

}  // namespace skald::compiler
