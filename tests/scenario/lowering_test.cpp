#include <fmt/format.h>

#include <algorithm>

#include "compiler/lower/lower.hpp"
#include "compiler/model/evaluate.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/failure.hpp"
#include "runtime/core/program_file.hpp"
#include "tests/scenario/support.hpp"
#include "tests/support/seeds.hpp"

namespace skald::testing {
namespace {

const std::vector<std::string> declarations{
    "type Line { sku: string, tier: Tier = Tier.Basic }",
    "enum Tier { Basic, Gold }",
    "type Unused { x: int }",
    "const fee = 2.50",
    "fn priced(n: int) -> decimal = n * fee",
    "fn unused(n: int) -> int = n",
    "policy careful { delayed 3, backoff 10s, factor 1.5, jitter 0.2 }",
    "event Placed { id: string, lines: list<Line> }",
    "event Cancelled { id: string }",
    "event Announced { total: decimal }",
    "event Unheard { id: string }",
    "service bank retry careful { command Charge { amount: decimal } returns Charged {} rejects Declined {} }",
    "service mail { command Mail {} command Refund {} command Idle {} }",
    R"(saga Order {
      key id: string
      data { lines: list<Line>, note: string = "" }
      start on Placed placed { lines = placed.lines  goto Charging }
      state Charging {
        call Charge { amount: priced(lines.size()) } undo Refund {}
        on Cancelled { lines[0].sku = "x"  note = "${(1 + 2) * 4}" }
        on settled { commit  publish Announced { total: 1 / 0 }  send Mail {}  goto Done }
        after 1h { compensate to Done }
      }
      success Done
    })"};

Program lowerOne(const std::string& text, const std::string& path = "input.saga") {
  return compiler::lower(compiled(text, path)).value().at(0);
}

std::string joined(const std::vector<std::string>& parts) { return fmt::format("{}", fmt::join(parts, "\n")); }

template <class Rows>
std::vector<std::string> namesOf(const Rows& rows) {
  std::vector<std::string> names;
  for (const auto& row : rows) names.push_back(row.name);
  return names;
}

const Function& functionNamed(const Program& program, const std::string& name) {
  const auto found = std::ranges::find(program.functions, name, &Function::name);
  REQUIRE(found != program.functions.end());
  return *found;
}

/// Makes random well-typed expressions over the int `x`, the optional `o` and the list `xs`.
class Expressions {
 public:
  explicit Expressions(std::mt19937_64& random) : random_{random} {}

  std::string number(int depth) {
    if (depth == 0) return pick({"x", "0", "1", "2", "7", "xs.size()", "(o ?? 3)"});
    return expand(pick({"(N + N)", "(N - N)", "(N * N)", "(N / N)", "(N % N)", "(-N)", "(B ? N : N)", "L[N]", "L.sum()",
                        "(L.first() ?? N)", "L.count(# => # > N)", "(L.max()?.abs() ?? N)", "\"${N}:${B}\".size()",
                        "([N: N, 99: N][N] ?? N)"}),
                  depth);
  }
  std::string truth(int depth) {
    if (depth == 0) return pick({"true", "false", "(x > 0)", "(o == none)"});
    return expand(pick({"(B && B)", "(B || B)", "(!B)", "(N < N)", "(N >= N)", "(N == N)", "(L != L)", "(N in L)",
                        "L.any(# => # == N)", "L.all(# => # <= N || B)", "(B ? B : B)"}),
                  depth);
  }
  std::string list(int depth) {
    if (depth == 0) return pick({"xs", "[1, 2]", "range(3)"});
    return expand(pick({"[N, N]", "(L + L)", "L.map(# => # + N)", "L.filter(# => # != N && B)"}), depth);
  }

 private:
  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  std::string expand(const std::string& form, int depth) {
    const std::string element = fmt::format("e{}", elements_++);
    std::string text;
    for (const char letter : form) {
      text += letter == 'N'   ? number(depth - 1)
              : letter == 'B' ? truth(depth - 1)
              : letter == 'L' ? list(depth - 1)
              : letter == '#' ? element
                              : std::string(1, letter);
    }
    return text;
  }

  std::mt19937_64& random_;
  int elements_ = 0;
};

}  // namespace

TEST_CASE("a program holds only what its saga uses") {
  const Program program = lowerOne(joined(declarations));
  CHECK(namesOf(program.messages) == std::vector<std::string>{"Placed", "Charge", "Charged", "Declined", "Refund",
                                                              "Cancelled", "Announced", "Mail"});
  CHECK(std::ranges::count(namesOf(program.types), "Tier") == 1);
  CHECK(std::ranges::count(namesOf(program.types), "Unused") == 0);
  CHECK(std::ranges::count(namesOf(program.functions), "fn priced") == 1);
  CHECK(std::ranges::count(namesOf(program.functions), "fn unused") == 0);
}

TEST_CASE("the order of declarations makes no difference to the code") {
  const Program original = lowerOne(joined(declarations));
  forSeeds(20, [&](std::mt19937_64& random) {
    std::vector<std::string> shuffled = declarations;
    std::ranges::shuffle(shuffled, random);
    const Program program = lowerOne(joined(shuffled));
    CHECK(program.fingerprint == original.fingerprint);
    CHECK(sameCode(program, original));
  });
}

TEST_CASE("the folder of the source makes no difference to the bytes") {
  const Program here = lowerOne(joined(declarations), "order.saga");
  const Program there = lowerOne(joined(declarations), "/home/ann/shop/order.saga");
  CHECK(encodePrograms({&here, 1}) == encodePrograms({&there, 1}));
}

TEST_CASE("a chain of calls that commits as it goes has bytecode in proportion to its length") {
  // Without the `commit`, each state's `Situation` would list the undos of all states before it.
  const auto bytesOf = [](int states) {
    std::string commands;
    std::string chain;
    for (int step = 0; step < states; ++step) {
      commands += fmt::format("command Do{0} returns Did{0} {{}} command Undo{0}\n", step);
      chain += fmt::format(
          "state S{0} {{ call Do{0} undo Undo{0}  on Did{0} {{ commit  goto S{1} }}"
          "  after 5m {{ compensate to Failed }} }}\n",
          step, step + 1);
    }
    const Program program = lowerOne(
        fmt::format("event Began {{ id: string }} service steps {{ {} }}"
                    "saga Chain {{ key id: string  start on Began {{ goto S0 }} {} success S{}  failure Failed }}",
                    commands, chain, states));
    return encodePrograms({&program, 1}).size();
  };
  CHECK(bytesOf(1600) < 5 * bytesOf(400));
}

TEST_CASE("calls, undos and sends get their policies") {
  const Program program = lowerOne(joined(declarations));
  const CallSite& site = program.sites[SiteId{0}];
  CHECK(site.policy.delayed == 3);
  CHECK(site.policy.factorPerMille == 1500);
  CHECK(site.policy.jitterPerMille == 200);
  CHECK(site.undo->policy.within == std::chrono::days{1});
  CHECK(std::ranges::find(program.messages, "Mail", &MessageType::name)->sendPolicy.delayed > 0);
}

TEST_CASE("data changes in place, constants are folded, and each instruction has its line") {
  const Program program = lowerOne(joined(declarations));
  const Function& handler = functionNamed(program, "Charging on Cancelled");
  CHECK(std::ranges::count(handler.code, Op::TakeSlot, &Instruction::op) == 1);
  CHECK(std::ranges::count(handler.code, Op::LoadSlot, &Instruction::op) == 0);
  CHECK(std::ranges::count(handler.code, Op::Multiply, &Instruction::op) == 0);
  CHECK(std::ranges::count(program.constants, Value::string("12")) == 1);
  for (const Place place : handler.places) CHECK(program.describe(place) == "input.saga:20");
}

TEST_CASE("a long literal takes few registers") {
  std::string items;
  std::string entries;
  for (int index = 0; index < 100; ++index) {
    items += fmt::format("x + {},", index);
    entries += fmt::format("{}: x,", index);
  }
  const Program program = lowerOne(fmt::format(R"(
    fn f(x: int) -> int = [{}].sum() + [{}].values().sum()
    event Go {{ id: string, x: int }}
    saga S {{ key id: string  start on Go go if f(go.x) > 0 {{ goto Done }}  success Done }})",
                                               items, entries));
  const Function& function = functionNamed(program, "fn f");
  CHECK(function.registers < 16);
  Value argument = Value::integer(2);
  Context context;
  CHECK(run(program, program.functions.idOf(function), {&argument, 1}, context).asInt() == 5350);
}

TEST_CASE("bytecode computes what the tree evaluator computes, and fails where it fails") {
  int computed = 0;
  forSeeds(150, [&](std::mt19937_64& random) {
    const std::string body = Expressions{random}.number(3);
    INFO(body);
    const compiler::Compilation compilation =
        compiled(fmt::format(R"(
      fn f(x: int, o: int?, xs: list<int>) -> int = {}
      event Go {{ id: string }}
      saga S {{
        key id: string
        start on Go {{ goto Done }}
        success Done
        invariant "subject": f({}, {}, [3, 0, -1]) > 0
      }})",
                             body, random() % 4, random() % 2 == 0 ? "none" : "5"));
    const auto& model = compilation.model;
    const auto& comparison = model.exprs[model.sagas.begin()->invariants.front().condition];
    const auto call = std::get<compiler::model::Binary>(comparison.node).left;
    const Result<Value> expected = compiler::model::evaluate(model, call);

    std::vector<Value> arguments;
    for (const auto argument : operandsOf(model.exprs[call]))
      arguments.push_back(compiler::model::evaluate(model, argument).value());
    const Program program = compiler::lower(compilation).value().at(0);
    Context context;
    const auto execute = [&] {
      return run(program, program.functions.idOf(functionNamed(program, "fn f")), arguments, context);
    };
    if (expected) {
      CHECK(execute().asInt() == expected->asInt());
      ++computed;
    } else {
      CHECK_THROWS_AS(execute(), Failure);
    }
  });
  CHECK(computed > 0);
}

}  // namespace skald::testing
