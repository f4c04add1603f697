#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/choreography/declaration.hpp"
#include "runtime/choreography/evidence.hpp"

namespace skald::choreography {

/// What ties a message to its run.
enum class Link : std::uint8_t { Start, Cause, Key, None };

struct Place {
  /// How the chain of causes above the message ends.
  enum class Footing : std::uint8_t { Start, Key, None };

  std::string run;  ///< The id of the run's first message, which may not have been observed.
  Link link = Link::Start;
  Footing footing = Footing::Start;

  bool operator==(const Place&) const = default;
};

/// By the position of the declaration.
using Places = std::map<std::size_t, Place>;

/// Which runs a message belongs to, as a function of the evidence alone, so that arrival order cannot matter.
///
/// A start message begins a run, and whatever it causes belongs to that run. A declared message whose causes lead to no
/// start joins the latest earlier start with its key. Failing that, it begins a run whose start is missing. Neither
/// guess is made for a message that another choreography accounts for.
class Membership {
 public:
  /// Valid until the evidence changes.
  Membership(const Declarations& declarations, Evidence& evidence) : declarations_{declarations}, evidence_{evidence} {}

  /// Empty for a message that has not been observed.
  [[nodiscard]] const Places& placesOf(const std::string& id);
  /// Null if it is not in that run.
  [[nodiscard]] const Place* placeIn(std::size_t declaration, const std::string& run, const std::string& id);
  /// A run's messages by time, but causes before effects. It stops after one more than `mostMessages`.
  [[nodiscard]] std::vector<const Trail*> messagesOf(std::size_t declaration, const std::string& run);

  /// For each declaration that knows the type, by its position.
  using Meanings = std::map<std::size_t, TypeIndex>;
  [[nodiscard]] const Meanings& meaningsOf(const std::string& type);
  [[nodiscard]] std::optional<TypeIndex> typeIn(std::size_t declaration, const Trail& trail);

  [[nodiscard]] const Declarations& declarations() const { return declarations_; }
  [[nodiscard]] Evidence& evidence() const { return evidence_; }

 private:
  [[nodiscard]] bool isStart(std::size_t declaration, const Trail& trail);
  [[nodiscard]] const Trail* startByKey(std::size_t declaration, const Trail& trail);
  [[nodiscard]] Places place(const Trail& trail, Places inherited);

  const Declarations& declarations_;
  Evidence& evidence_;
  std::unordered_map<std::string, Meanings> meanings_;
  std::unordered_map<std::string, Places> places_;
  std::map<std::pair<std::size_t, std::string>, std::vector<const Trail*>> startsByKey_;
};

}  // namespace skald::choreography
