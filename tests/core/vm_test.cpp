#include "runtime/core/builtins.hpp"
#include "tests/core/fixtures.hpp"
#include "tests/core/recording_context.hpp"

namespace skald::testing {
namespace {

struct Machine {
  Program program;
  RecordingContext context;

  Value call(FunctionId function, std::vector<Value> arguments = {}) {
    return run(program, function, arguments, context);
  }
  Value execute(std::vector<Instruction> code, std::vector<Value> arguments = {}) {
    const auto parameters = static_cast<std::uint32_t>(arguments.size());
    return call(addFunction(program, parameters, std::move(code)), std::move(arguments));
  }
  std::string failure(const std::vector<Instruction>& code, const std::vector<Value>& arguments = {}) {
    return failureOf([&] { return execute(code, arguments); });
  }
};

Value firstNumbers(std::int64_t count) { return applyBuiltin(Builtin::Range, std::array{num(count)}); }

}  // namespace

TEST_CASE_FIXTURE(Machine, "a loop visits every item") {
  CHECK(execute({{Op::Next, 3, 0, 3}, {Op::Add, 2, 2, 3}, {Op::Jump, 0}, {Op::Return, 2}},
                {firstNumbers(1000), num(0), num(0)}) == num(499'500));
}

TEST_CASE_FIXTURE(Machine, "a loop sees changes to the very register that it walks") {
  // Each turn writes its item over the last one.
  const Value list = execute({{Op::Next, 3, 0, 3}, {Op::PutItem, 0, 2, 3}, {Op::Jump, 0}, {Op::Return, 0}},
                             {firstNumbers(10), num(0), num(9)});
  CHECK(list.item(9) == num(8));
}

TEST_CASE_FIXTURE(Machine, "data is taken, changed and stored") {
  context.data[SlotId{0}] = listOf({num(1)});
  execute({{Op::TakeSlot, 2, 0}, {Op::MakeMap, 0, 0, 2}, {Op::AddItem, 2, 0}, {Op::StoreSlot, 0, 2}},
          {str("a"), num(2)});
  CHECK(context.data[SlotId{0}].size() == 2);
  CHECK(context.data[SlotId{0}].item(1).item(0) == str("a"));
}

TEST_CASE_FIXTURE(Machine, "registers start as none, also after a failure") {
  CHECK(failure({{Op::Copy, 5, 0}, {Op::Not, 0, 0}}, {num(1)}) == "expected a bool, found an int (order.saga:2)");
  CHECK(execute({{Op::Return, 5}}).isNone());
}

TEST_CASE_FIXTURE(Machine, "goto ends the handler through the actions that it is inside") {
  const FunctionId action = addFunction(program, 0, {{Op::Goto, 3, 0}, {Op::Publish, 1, 0}});
  const FunctionId harmless = addFunction(program, 0, {});
  execute({{Op::Publish, 0, 0}, {Op::Invoke, 0, action.index, 0}, {Op::Publish, 2, 0}});
  execute({{Op::Invoke, 0, harmless.index, 0}, {Op::Publish, 4, 0}});
  CHECK(context.intents == "publish 0;goto 3;publish 4;");
}

TEST_CASE_FIXTURE(Machine, "a failure names its innermost line, once") {
  const FunctionId inner = addFunction(program, 1, {{Op::Copy, 1, 0}, {Op::Copy, 2, 0}, {Op::Divide, 0, 1, 2}});
  CHECK(failure({{Op::Invoke, 0, inner.index, 0}}, {num(0)}) == "division by zero (order.saga:3)");
  CHECK(failure({{Op::Now, 0}}) == "`now` cannot be used here, where there is no instance (order.saga:1)");
}

TEST_CASE_FIXTURE(Machine, "native code runs in place of bytecode") {
  const FunctionId function = addFunction(program, 1, {{Op::Return, 0}});
  program.functions[function].native = [](Context&, std::span<Value> arguments) { return listOf({arguments[0]}); };
  CHECK(execute({{Op::Invoke, 1, function.index, 0}, {Op::Return, 1}}, {num(1)}) == listOf({num(1)}));
}

TEST_CASE_FIXTURE(Machine, "effort and depth are bounded") {
  const std::string tooLong = "the step took more than 20 million iterations (order.saga:1)";
  context.leaveIterations(1000);
  SUBCASE("a loop") { CHECK(failure({{Op::Jump, 0}}) == tooLong); }
  SUBCASE("a builtin that walks its input") {
    CHECK(execute({{Op::Apply, 0, static_cast<std::uint32_t>(Builtin::Size), 0}, {Op::Return, 0}},
                  {firstNumbers(2000)}) == num(2000));
    CHECK(failure({{Op::Apply, 0, static_cast<std::uint32_t>(Builtin::Max), 0}}, {firstNumbers(2000)}) == tooLong);
  }
  SUBCASE("calls") {
    CHECK(failure({{Op::Invoke, 0, 0, 0}}) == "functions and actions are nested more than 64 deep (order.saga:1)");
  }
}

}  // namespace skald::testing
