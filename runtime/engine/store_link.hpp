#pragma once

#include <functional>
#include <memory>

#include "runtime/engine/engine.hpp"

namespace skald {

/// The engine's tie to its store and its host: it counts what is outstanding, and asks for a run when something
/// comes back.
class StoreLink {
 public:
  StoreLink(Store& backing, EngineOptions given) : store{backing}, options{std::move(given)} {
    if (options.observer == nullptr) options.observer = &nobody_;
  }

  Store& store;
  EngineOptions options;

  [[nodiscard]] Instant now() const { return options.clock(); }
  [[nodiscard]] Observer& observer() const { return *options.observer; }

  /// Wraps a callback for the store. It is dropped if the engine is gone by then.
  template <class T, class Handler>
  Callback<T> expect(Handler handler) {
    ++outstanding_;
    return [this, alive = std::weak_ptr{alive_}, handler = std::move(handler)](Result<T>&& result) mutable {
      if (alive.expired()) return;
      --outstanding_;
      requestRun();
      if (!result && result.problem().code != "not_found") observer().troubled(result.problem());
      handler(std::move(result));
    };
  }

  /// Keeps a caller's callback out of the call that it was given to.
  template <class T>
  void answerLater(Callback<T> done, std::type_identity_t<Result<T>> result) {
    answers_.emplace_back([done = std::move(done), result = std::move(result)]() mutable { done(std::move(result)); });
    requestRun();
  }

  void requestRun() {
    if (!std::exchange(runRequested_, true) && options.schedule) options.schedule();
  }

  void beginRun() {
    runRequested_ = false;
    for (const auto& answer : std::exchange(answers_, {})) answer();
  }

  [[nodiscard]] bool isIdle() const { return outstanding_ == 0 && !runRequested_; }

 private:
  Observer nobody_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  std::vector<std::function<void()>> answers_;
  std::size_t outstanding_ = 0;
  bool runRequested_ = false;
};

/// How long the engine leaves a store that is out of order alone.
inline constexpr Duration pauseAfterTrouble = std::chrono::seconds{1};

[[nodiscard]] inline Problem storeUnavailable(const Problem& cause) {
  return {"store_unavailable", "the store is out of order, so try again: " + cause.message};
}

}  // namespace skald
