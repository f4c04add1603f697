#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/result.hpp"
#include "runtime/core/versions.hpp"

namespace skald {

/// The sagas that an engine hosts, and which of them hears each message.
class Catalog {
 public:
  /// A version's declaration of a message, and its route if it has one.
  struct Declaration {
    const Program* program = nullptr;
    MessageId type;
    const Route* route = nullptr;
  };
  struct Listener {
    const Versions* saga = nullptr;
    std::vector<Declaration> declarations;  // those with a route: the current version's, then highest first
    bool routesDiffer = false;
  };
  struct Topic {
    std::string wireName;
    MessageKind kind = MessageKind::Event;
    std::vector<Listener> listeners;
    std::vector<std::string> answersFor;  // the services whose commands it answers
  };

  /// Which of a saga's versions are in use, as in `Versions`.
  struct Standing {
    std::uint32_t chosen = 0;
    std::vector<std::uint32_t> retired;

    bool operator==(const Standing&) const = default;
  };
  using Standings = std::map<std::string, Standing>;

  /// Refuses two sagas that handle one command, and a saga whose key changes its type.
  [[nodiscard]] static Result<std::shared_ptr<const Catalog>> make(std::vector<ProgramPointer> programs,
                                                                   const Standings& standings = {});

  [[nodiscard]] const std::map<std::string, Versions, std::less<>>& sagas() const { return sagas_; }
  [[nodiscard]] const std::map<std::string, Topic, std::less<>>& topics() const { return topics_; }
  /// The services that the sagas' commands belong to.
  [[nodiscard]] const std::vector<std::string>& services() const { return services_; }

  /// By its exact name, else the only one that matches in any letter case.
  [[nodiscard]] const Versions* saga(std::string_view name) const;
  /// The same, or the problem `unknown_saga`.
  [[nodiscard]] Result<const Versions*> needSaga(std::string_view name) const;
  /// By its wire name, else by the only wire name or name in source that matches in any letter case.
  [[nodiscard]] const Topic* topic(std::string_view type) const;
  /// Whether a hosted saga takes messages with this wire name.
  [[nodiscard]] bool hears(std::string_view wireName) const;

 private:
  void add(const Versions& saga, const Program& program);

  std::map<std::string, Versions, std::less<>> sagas_;
  std::map<std::string, Topic, std::less<>> topics_;
  std::map<std::string, const Topic*, std::less<>> aliases_;  // null where ambiguous
  std::vector<std::string> services_;
};

}  // namespace skald
