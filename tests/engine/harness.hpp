#pragma once

#include <doctest/doctest.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/sim/simulation.hpp"

namespace skald::testing {

/// Fails the test if the source has an error.
std::vector<ProgramPointer> programsOf(const std::string& source);

/// What a callback was given, once it has run.
template <class T>
class Eventual {
 public:
  [[nodiscard]] Callback<T> callback() const {
    return [result = result_](Result<T> given) {
      CHECK_FALSE(result->has_value());
      *result = std::move(given);
    };
  }
  [[nodiscard]] bool ready() const { return result_->has_value(); }
  [[nodiscard]] Result<T>& result() const {
    REQUIRE(ready());
    return **result_;
  }
  T* operator->() const { return &result().value(); }
  T& operator*() const { return result().value(); }

 private:
  std::shared_ptr<std::optional<Result<T>>> result_ = std::make_shared<std::optional<Result<T>>>();
};

/// A simulation of one source text, with shorthands.
class Harness {
 public:
  explicit Harness(const std::string& source, Simulation::Options options = {});

  Simulation* operator->() const { return simulation_.get(); }

  /// Only queues it, so that several messages can share a batch.
  Eventual<Receipt> submit(Message message, Wait wait = {}) const;
  Receipt send(std::string type, std::string data, std::string id = {}) const;
  Receipt answer(const Message& command, std::string type = {}, std::string data = "{}") const;
  std::vector<MessagePointer> takeWork(Duration lease = std::chrono::seconds{30}, std::size_t max = 100'000) const;
  void advance(Duration duration) const;
  void settle() const { simulation_->settle().value(); }

  [[nodiscard]] std::string stateOf(const Address& address) const;
  /// A data field as source text.
  [[nodiscard]] std::string fieldOf(const Address& address, const std::string& field) const;
  [[nodiscard]] std::vector<DeadLetter> deadLetters() const;

 private:
  std::unique_ptr<Simulation> simulation_;
};

}  // namespace skald::testing
