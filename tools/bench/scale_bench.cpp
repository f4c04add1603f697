#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <boost/asio/io_context.hpp>

#include "runtime/host/engine_host.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tools/bench/programs.hpp"

// The engine on SQLite with fsync, on jobs of rising size: ten times the work should take about ten times as long.

namespace skald::bench {
namespace {

class DurableEngine {
 public:
  DurableEngine() : host_{EngineHost::open(context_, folder_.path()).value()} {
    host_->engine().start(programsIn("tools/bench/scale.saga"), expect<std::monostate>());
    waitForAnswers(0);
  }

  /// Keeps a few thousand messages under way.
  void send(std::string type, std::string data, Wait wait = {}) {
    submit({.type = std::move(type), .data = std::move(data)}, wait);
    if (unanswered_ > 4000) waitForAnswers(2000);
  }

  /// Acknowledges every command until all that was sent has been answered.
  void serveCommands() {
    host_->engine().requestWork({.max = 512, .wait = std::chrono::hours{1}, .lease = std::chrono::hours{1}},
                                [this](const Result<std::vector<Work>>& work) {
                                  for (const Work& item : *work) submit({.replyTo = item.command->id}, {});
                                  serveCommands();
                                });
  }

  void waitForAnswers(std::size_t leftOver) {
    while (unanswered_ > leftOver) context_.run_one();
  }

 private:
  void submit(Message message, Wait wait) {
    host_->engine().submit(std::move(message), wait, [this](const Result<Receipt>& receipt) {
      if (receipt->error) throw Refused{*receipt->error};
      --unanswered_;
    });
    ++unanswered_;
  }

  template <class T>
  Callback<T> expect() {
    ++unanswered_;
    return [this](const Result<T>& result) {
      result.value();
      --unanswered_;
    };
  }

  testing::TemporaryFolder folder_;
  boost::asio::io_context context_{1};
  std::unique_ptr<EngineHost> host_;
  std::size_t unanswered_ = 0;
};

using Workload = void (*)(DurableEngine&, std::int64_t size);

void scale(benchmark::State& state, Workload prepare, Workload measured) {
  DurableEngine engine;
  prepare(engine, state.range());
  engine.waitForAnswers(0);
  for ([[maybe_unused]] auto iteration : state) {
    measured(engine, state.range());
    engine.waitForAnswers(0);
  }
  state.SetItemsProcessed(state.range());
}

void openOne(DurableEngine& engine, std::int64_t /*size*/) { engine.send("Opened", R"({"id":"a","group":"g"})"); }

void openMany(DurableEngine& engine, std::int64_t size) {
  for (std::int64_t number = 0; number < size; ++number) {
    engine.send("Opened", fmt::format(R"({{"id":"{}","group":"g"}})", number));
  }
}

void callAndUndo(DurableEngine& engine, std::int64_t size) {
  engine.serveCommands();
  engine.send("Launched", fmt::format(R"({{"id":"a","count":{}}})", size), {Wait::For::Final, std::chrono::hours{1}});
}

void countMany(DurableEngine& engine, std::int64_t size) {
  for (std::int64_t number = 0; number < size; ++number) {
    engine.send("Counted", fmt::format(R"({{"id":"a","number":{}}})", number));
  }
}

void deferAndRelease(DurableEngine& engine, std::int64_t size) {
  for (std::int64_t number = 0; number < size; ++number) engine.send("Parked", R"({"id":"a"})");
  engine.send("Released", R"({"id":"a"})");
}

void closeGroup(DurableEngine& engine, std::int64_t /*size*/) { engine.send("GroupClosed", R"({"group":"g"})"); }

void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->RangeMultiplier(10)->Range(1000, 100'000)->Iterations(1)->Unit(benchmark::kMillisecond);
  benchmark->MeasureProcessCPUTime()->UseRealTime();
}

BENCHMARK_CAPTURE(scale, fanOutAndCompensate, openOne, callAndUndo)->Apply(sizes);
BENCHMARK_CAPTURE(scale, messagesToOneInstance, openOne, countMany)->Apply(sizes)->Arg(1'000'000);
BENCHMARK_CAPTURE(scale, deferredMessages, openOne, deferAndRelease)->Apply(sizes);
BENCHMARK_CAPTURE(scale, oneEventToManyInstances, openMany, closeGroup)->Apply(sizes);

}  // namespace
}  // namespace skald::bench
