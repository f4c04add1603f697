#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace skald::verify {

/// The states that a search has met, as digests and links alone. They are numbered in the order of their discovery.
class StateGraph {
 public:
  using State = std::uint32_t;

  /// How a state was first reached: by which of its parent's moves, and with which message held back (from 1).
  struct Link {
    State parent = 0;
    std::uint32_t move = 0;
    std::uint32_t hold = 0;
  };

  [[nodiscard]] std::size_t size() const { return links_.size(); }
  /// Safe beside other readers.
  [[nodiscard]] std::optional<State> find(std::uint64_t digest) const;
  State add(std::uint64_t digest, Link link);
  [[nodiscard]] const Link& linkOf(State state) const { return links_[state]; }
  /// From the state after the first one.
  [[nodiscard]] std::vector<State> pathTo(State state) const;

  /// The next state in order is expanded. If it `mayFinish`, its successors do not count.
  void addSuccessors(const std::vector<State>& successors, bool mayFinish);
  /// The first state that leads to none that may finish. One that was never expanded may.
  [[nodiscard]] std::optional<State> firstDeadEnd() const;

 private:
  [[nodiscard]] std::size_t slotFor(std::uint64_t digest) const;

  std::vector<std::uint64_t> digests_;
  std::vector<Link> links_;
  std::vector<State> table_ = std::vector<State>(1024);  // a state's number plus one, by its digest
  std::vector<bool> mayFinish_;
  std::vector<std::size_t> edgesEnd_;
  std::vector<State> edges_;
};

}  // namespace skald::verify
