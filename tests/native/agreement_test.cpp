// Generated C++ must do exactly what the bytecode does.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/core/failure.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/program_file.hpp"
#include "runtime/sim/simulation.hpp"
#include "tests/core/recording_context.hpp"
#include "tests/native/corpus.hpp"
#include "tests/scenario/support.hpp"
#include "tests/support/seeds.hpp"
#include "tools/scenario/scenario.hpp"

namespace skald::testing {
namespace {

ProgramPointer withoutNatives(Program program) {
  for (Function& function : program.functions) function.native = nullptr;
  return std::make_shared<const Program>(std::move(program));
}

std::string randomData(std::mt19937_64& random) {
  const auto pick = [&](std::initializer_list<const char*> choices) {
    return choices.begin()[random() % choices.size()];
  };
  const auto number = [&] {
    if (random() % 12 != 0) return std::to_string(static_cast<int>(random() % 20) - 4);
    return std::string{pick({"9223372036854775807", "-9223372036854775808", "-11", "4000000000"})};
  };
  std::string data = fmt::format(R"({{"id":"r","a":{})", number());
  data += fmt::format(R"(,"b":{})", number());
  data += fmt::format(R"(,"price":{})", pick({"0", "12.50", "-3.333", "7", "1e30"}));
  data += fmt::format(R"(,"flag":{})", pick({"true", "false"}));
  data += fmt::format(R"(,"word":"{}")", random() % 8 == 0 ? std::string(1500, 'w') : pick({"", "k", "42", "größe"}));
  data += fmt::format(R"(,"maybe":{})", pick({"null", "6"}));
  return data + fmt::format(R"(,"xs":{}}})", pick({"[]", "[1]", "[3,0,3,-2]", "[5,4,3,2,1,0]"}));
}

/// All that was stored, and the data at the end.
std::vector<std::string> historyOf(const ProgramPointer& program, std::mt19937_64 random) {
  const auto simulation = Simulation::make({program}, {}).value();
  simulation->deliver({.type = "Begin", .data = R"({"id":"r"})"}).value();
  for (int count = 0; count < 12; ++count) {
    simulation->deliver({.type = std::array{"First", "Second", "Third"}[random() % 3], .data = randomData(random)})
        .value();
    const auto calls = simulation->inspect({"Random", "r"}).value().instance;
    if (calls.calls.empty() || random() % 2 == 0) continue;
    simulation->deliver({.type = "Worked", .data = R"({"n":5})", .replyTo = calls.idOf(calls.calls.last().key).text()})
        .value();
  }
  simulation->deliver({.type = "End", .data = R"({"id":"r"})"}).value();

  std::vector<std::string> lines;
  for (const Happening& happening : simulation->timeline()) {
    if (const auto* sent = std::get_if<Happening::Sent>(&happening.what)) {
      lines.push_back(fmt::format("sent {} {} {}", sent->message->type, sent->message->id, sent->message->data));
    } else if (const auto* step = std::get_if<Happening::Stepped>(&happening.what)) {
      lines.push_back(fmt::format("{} {} {} {}", nameOf(step->record.outcome), step->record.message, step->record.to,
                                  step->record.reason));
    } else {
      const Problem& problem = std::get<DeadLetter>(happening.what).problem;
      lines.push_back(fmt::format("{} {}", problem.code, problem.message));
    }
  }
  const Instance last = simulation->inspect({"Random", "r"}).value().instance;
  for (const Slot& slot : program->slots) {
    appendJson(lines.emplace_back("data "), *program, slot.type, last.data[program->slots.idOf(slot).index]);
  }
  return lines;
}

class RandomContext final : public RecordingContext {
 public:
  const Value& key() override { return key_; }
  Instant now() override { return {}; }
  Uuid newId() override { return {}; }
  bool inState(StateId /*state*/) override { return true; }
  void reject(const Value& /*reason*/) override { intents += "reject"; }

 private:
  Value key_ = Value::string("r");
};

/// What a handler does with so little effort left.
std::string runWithin(std::uint64_t effort, const Program& program, const Item& handler, const std::string& data) {
  RandomContext context;
  run(program, program.initialise, {}, context);
  context.data[SlotId{0}] = Value::integer(1);
  context.leaveIterations(effort);
  std::array<Value, 2> arguments{decodeJson(program, program.messages[handler.messages[0]].shape, data).value()};
  try {
    run(program, *handler.body, arguments, context);
    return context.intents;
  } catch (const Failure& failure) {
    return context.intents + failure.what();
  }
}

}  // namespace

TEST_CASE("every scenario test passes on generated C++") {
  std::size_t tests = 0;
  std::size_t natives = 0;
  for (const NativeFile& file : writtenFiles()) {
    const auto substitute = [&](Program& program) {
      const auto native =
          std::ranges::find_if(file.programs(), [&](const ProgramPointer& one) { return sameCode(*one, program); });
      REQUIRE(native != file.programs().end());
      program = **native;
      CHECK((program.functions[program.initialise].native != nullptr));
      for (const Function& function : program.functions) natives += function.native != nullptr ? 1 : 0;
    };
    const compiler::Compilation compilation = requireCompiled(compiler::compile({file.path}));
    const scenario::Report report = scenario::runTests(compilation, {.substitute = substitute}).value();
    CHECK_MESSAGE(report.passed(), scenario::renderText(report));
    tests += report.tests.size();
  }
  MESSAGE(tests, " tests on ", natives, " native functions");
  CHECK(tests > 150);
  CHECK(natives > 500);
}

TEST_CASE("random programs and inputs give the same history on both back ends") {
  std::map<std::string, std::size_t> kinds;
  for (const NativeFile& file : randomFiles()) {
    INFO(file.path);
    const ProgramPointer native = file.programs().front();
    const ProgramPointer interpreted = withoutNatives(*native);
    forSeeds(12, [&](const std::mt19937_64& random) {
      const std::vector<std::string> expected = historyOf(interpreted, random);
      const std::vector<std::string> found = historyOf(native, random);
      REQUIRE(found.size() == expected.size());
      for (std::size_t index = 0; index < found.size(); ++index) {
        REQUIRE(found[index] == expected[index]);
        ++kinds[found[index].substr(0, found[index].find(' '))];
      }
    });
  }
  for (const char* kind : {"applied", "sent", "step_failed"}) {
    MESSAGE(std::string{kind}, ": ", kinds[kind]);
    CHECK(kinds[kind] > 100);
  }
}

TEST_CASE("effort runs out at the same line on both back ends") {
  std::set<std::string> exhausted;
  for (const NativeFile& file : randomFiles()) {
    INFO(file.path);
    const Program& native = *file.programs().front();
    const ProgramPointer interpreted = withoutNatives(native);
    forSeeds(3, [&](std::mt19937_64& random) {
      for (const Item& handler : std::span{native.states[StateId{1}].items}.first(3)) {
        const std::string data = randomData(random);
        for (std::uint64_t effort = 0; effort < 400; ++effort) {
          const std::string expected = runWithin(effort, *interpreted, handler, data);
          REQUIRE(runWithin(effort, native, handler, data) == expected);
          if (expected.find("iterations") == std::string::npos) break;
          exhausted.insert(expected);
        }
      }
    });
  }
  CHECK(exhausted.size() > 100);
}

}  // namespace skald::testing
