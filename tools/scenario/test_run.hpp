#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/scenario/call_book.hpp"
#include "tools/scenario/coverage.hpp"
#include "tools/scenario/flaw_finder.hpp"
#include "tools/scenario/mailbox.hpp"
#include "tools/scenario/timeline.hpp"
#include "tools/scenario/transit.hpp"

namespace skald::scenario {

/// Carries out the lines of one test.
class TestRun {
 public:
  /// `coverage` may be null.
  TestRun(const Suite& suite, Simulation& simulation, Coverage* coverage)
      : suite_{suite}, simulation_{simulation}, coverage_{coverage} {}

  [[nodiscard]] std::optional<TestFailure> run(const model::Test& test);

 private:
  /// What became of the latest message or operator's request.
  struct Verdict {
    Outcome outcome = Outcome::Applied;
    std::string reason;
    std::vector<std::string> hints;
  };
  /// A command that the test gave to a saga, whose reply has yet to come.
  struct OpenRequest {
    std::string id;
    Address address;
  };

  void perform(std::span<const model::TestStep> remaining);
  void deliver(Message message);
  void conclude(const Result<Receipt>& receipt);
  void moveClock(const Value& time);
  void catchUp();
  void collectReplies();
  [[nodiscard]] std::string describeCalls(const std::string& wireName) const;
  [[nodiscard]] std::vector<std::string> describeCalls(const MessagePattern& pattern) const;
  [[nodiscard]] Value value(model::ExprId expr) const { return valueOf(suite_, expr, simulation_.now()); }
  [[nodiscard]] MessagePattern pattern(const model::Pattern& source) const {
    return {suite_, source, simulation_.now()};
  }

  void step(const model::GivenMessage& line);
  void step(const model::GivenResult& line);
  void step(const model::GivenAgain& line);
  void step(const model::Advance& line);
  void step(const model::SetClock& line);
  void step(const model::Operate& line);
  void step(const model::Replay& line);
  void step(const model::StartOnVersion& line);
  void step(const model::MigrateInstances& line);
  void step(const model::ExpectMessages& line);
  void step(const model::ExpectInstance& line);
  void step(const model::ExpectOutcome& line);
  void step(const model::Hold& line);
  void step(const model::Release& line);
  void step(const model::ExpectNoFlaw& line);

  const Suite& suite_;
  Simulation& simulation_;
  Coverage* coverage_;
  Timeline timeline_;
  CallBook calls_;
  Transit transit_{simulation_};
  std::optional<FlawFinder> flaws_;
  /// The test expects nothing but the absence of flaws, so a line that no longer applies after a fix is passed over.
  bool lenient_ = false;
  Mailbox sent_{suite_, "sent"};
  Mailbox buried_{suite_, "kept as a dead letter"};
  std::vector<DeadLetter> replayable_;
  std::vector<OpenRequest> openRequests_;
  std::size_t happeningsSeen_ = 0;
  std::uint32_t line_ = 0;
  std::uint64_t messagesGiven_ = 0;
  std::optional<Message> lastMessage_;
  std::optional<Verdict> verdict_;
};

}  // namespace skald::scenario
