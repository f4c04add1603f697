#include "runtime/core/program_file.hpp"

#include <functional>
#include <numeric>

#include "runtime/core/builtins.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/value_text.hpp"
#include "tests/core/fixtures.hpp"
#include "tests/core/recording_context.hpp"
#include "tests/support/seeds.hpp"

namespace skald::testing {
namespace {

constexpr MessageId submitted{0};
constexpr MessageId charged{1};
constexpr MessageId charge{2};
constexpr StateId outer{1};
constexpr StateId paying{2};
constexpr StateId done{3};
constexpr FunctionId noArguments{0};
constexpr FunctionId oneArgument{1};
constexpr FunctionId handler{2};
constexpr FunctionId threeArguments{3};

void addSampleCode(Program& program) {
  program.constants = {num(0), listOf({dec("1.5"), dec("2")}), str("a string too long to be held inline")};
  addFunction(program, 0,
              {{Op::Constant, 0, 1},
               {Op::Constant, 1, 0},
               {Op::Constant, 2, 0},
               {Op::Next, 6, 0, 3},
               {Op::Add, 2, 2, 3},
               {Op::Jump, 3},
               {Op::Format, 2, 2, 0},
               {Op::StoreSlot, 0, 2}});
  addFunction(
      program, 1,
      {{Op::GetField, 0, 0, 0}, {Op::Apply, 0, static_cast<std::uint32_t>(Builtin::Upper), 0}, {Op::Return, 0}});
  addFunction(program, 2,
              {{Op::Invoke, 2, oneArgument.index, 0},
               {Op::MakeRecord, 3, 2, 1},
               {Op::SetField, 3, 0, 1},
               {Op::Call, 0, 3},
               {Op::Publish, submitted.index, 3},
               {Op::Goto, paying.index, 7}});
  addFunction(program, 3,
              {{Op::MakeMap, 0, 0, 2}, {Op::PutItem, 0, 2, 2}, {Op::RemoveItem, 0, 2}, {Op::Compensate, 0, 7}});
}

Program sampleProgram() {
  Program program{.saga = "Order", .version = 1, .fingerprint = "f", .keyName = "id", .initialise = noArguments};
  program.keyType = addScalar(program, Kind::String);
  const TypeId tiers = addCollection(program, Kind::Map, addTier(program), program.keyType);
  const TypeId shape =
      addRecord(program, "M", {{"id", "", program.keyType}, {"t", "", tiers, Value::collection(Kind::Map)}});
  addSampleCode(program);
  program.messages.add({"Submitted", "Submitted", MessageKind::Event, shape});
  program.messages.add({"Charged", "Charged", MessageKind::Reply, shape});
  program.messages.add({"Charge", "Charge", MessageKind::Command, shape, "payments", {charged}});
  program.slots.add({"code", program.keyType, Lookup::Unique});
  program.routes = {{submitted, SlotId{0}, oneArgument}};
  program.starts = {{.messages = {submitted}, .body = handler}};
  program.states.add({.name = "Order"});
  program.states.add({.name = "Outer", .timers = {{TimerKind::After, noArguments, noArguments}}});
  program.states.add({.name = "Paying", .parent = outer, .items = {{.messages = {charged}, .body = handler}}});
  program.states.add({.name = "Done", .kind = StateKind::Success});
  program.sites.add({.command = charge, .policy = {.max = Duration{5}}, .undo = Undo{charge, threeArguments}});
  program.rollbacks.add({.only = {charge}, .target = done, .otherwise = paying});
  program.deadlines.add({"Late", rootState, noArguments, {done}});
  program.invariants = {{"holds", noArguments}};
  return program;
}

std::string fileOf(const Program& program) { return encodePrograms({&program, 1}); }

/// Runs every function and codec. Gives the number of functions that ran to their end.
int exercise(const Program& program) {
  Value message;
  for (const Type& type : program.types) {
    const TypeId id = program.types.idOf(type);
    if (auto value = decodeJson(program, id, R"({"id": "o-1", "t": {"a": 1}})")) message = *value;
    std::string json;
    if (failureOf([&] { appendJson(json, program, id, message); }) == "no failure") CHECK(isWellFormedJson(json));
    failureOf([&] { return sourceText(program, id, message); });
  }
  int finished = 0;
  for (const Function& function : program.functions) {
    RecordingContext context;
    context.leaveIterations(200);
    std::vector<Value> arguments(function.parameters, message);
    const auto start = [&] { return run(program, program.functions.idOf(function), arguments, context); };
    if (failureOf(start) == "no failure") ++finished;
  }
  return finished;
}

}  // namespace

TEST_CASE("a program survives its file") {
  const std::string file = fileOf(sampleProgram());
  const std::vector<Program> programs = decodePrograms(file).value();
  CHECK(encodePrograms(programs) == file);
  CHECK(exercise(programs.at(0)) == 4);
  CHECK(validate(Program{}));
}

TEST_CASE("a damaged file is refused") {
  const std::string file = fileOf(sampleProgram());
  CHECK(decodePrograms("saga Order {}").problem().message == "this is not Skald bytecode");
  for (std::size_t position = 0; position < file.size(); ++position) {
    std::string flipped = file;
    flipped[position] ^= 1;
    CHECK(!decodePrograms(flipped));
    CHECK(!decodePrograms(file.substr(0, position)));
  }
  std::string newer = file.substr(0, file.size() - checksumBytes);
  newer[8] = bytecodeFormat + 1;
  appendChecksum(newer);
  CHECK(decodePrograms(newer).problem().code == "unsupported_bytecode");
}

TEST_CASE("debug information is no part of the code") {
  Program moved = sampleProgram();
  moved.files = {"moved.saga"};
  moved.functions[handler].places[0].line = 99;
  moved.states[paying].items[0].place.line = 99;
  CHECK(sameCode(sampleProgram(), moved));
  moved.constants[0] = num(1);
  CHECK(!sameCode(sampleProgram(), moved));
}

TEST_CASE("the validator names what is wrong") {
  const auto instruction = [](Instruction first) {
    return [first](Program& p) { p.functions[oneArgument].code[0] = first; };
  };
  const std::vector<std::pair<std::string, std::function<void(Program&)>>> faults{
      {"unknown register in function 1", instruction({Op::MakeList, 0, UINT32_MAX, 2})},
      {"unknown register", instruction({Op::Next, 0, 7, 0})},
      {"jump out of the code", instruction({Op::Jump, 4})},
      {"not a leaf", instruction({Op::Goto, outer.index, 0})},
      {"wrong kind", instruction({Op::Send, submitted.index, 0})},
      {"invoke each other", instruction({Op::Invoke, 0, handler.index, 0})},
      {"unknown instruction", instruction({static_cast<Op>(opCount)})},
      {"not a leaf", [](Program& p) { p.rollbacks[RollbackId{0}].otherwise = rootState; }},
      {"before its parent", [](Program& p) { p.states[outer].parent = paying; }},
      {"inside a final state", [](Program& p) { p.states.add({.parent = done}); }},
      {"nested too deeply",
       [](Program& p) {
         for (StateId parent = outer; p.states.size() < 70;) parent = p.states.add({.parent = parent});
       }},
      {"missing or needless body", [](Program& p) { p.starts[0].body.reset(); }},
      {"number of parameters", [](Program& p) { p.starts[0].guard = noArguments; }},
      {"number of messages", [](Program& p) { p.states[paying].items[0].kind = ItemKind::Done; }},
      {"not a record", [](Program& p) { p.messages[charge].shape = p.keyType; }},
      {"a key that", [](Program& p) { p.types[p.keyType].optional = true; }},
      {"neither unique nor indexed", [](Program& p) { p.slots[SlotId{0}].lookup = Lookup::None; }},
      {"second route", [](Program& p) { p.routes.push_back(p.routes[0]); }},
      {"out of range", [](Program& p) { p.sites[SiteId{0}].policy.backoff = Duration{-1}; }},
      {"too many registers", [](Program& p) { p.functions[handler].registers = UINT32_MAX; }},
      {"not UTF-8", [](Program& p) { p.states[done].name = "\xff"; }},
      {"malformed JSON", [](Program& p) { p.constants[0] = listOf({Value::json("{")}); }},
  };
  for (const auto& fault : faults) {
    Program program = sampleProgram();
    fault.second(program);
    const auto result = validate(program);
    REQUIRE_MESSAGE(!result, fault.first);
    CHECK_MESSAGE(result.problem().message.find(fault.first) != std::string::npos, result.problem().message);
  }
}

TEST_CASE("a changed file with a fresh checksum is refused, or is safe to run") {
  const std::string file = fileOf(sampleProgram());
  std::string alphabet(opCount, '\0');
  std::iota(alphabet.begin(), alphabet.end(), '\0');
  alphabet += alphabet.substr(0, 8) + alphabet.substr(0, 8) + alphabet.substr(0, 4) + "\x7f\x80\xff";
  forSeeds(4000, [&](Random& random) {
    std::string changed = file.substr(0, file.size() - checksumBytes);
    mutate(changed, alphabet, random);
    appendChecksum(changed);
    if (const auto programs = decodePrograms(changed)) {
      for (const Program& program : *programs) exercise(program);
    } else {
      CHECK(programs.problem().message.find("checksum") == std::string::npos);
    }
  });
}

TEST_CASE("random instructions that the validator accepts are safe to run") {
  forSeeds(600, [](Random& random) {
    Program program = sampleProgram();
    Program shapes;
    std::vector<Instruction> code;
    for (std::uint32_t index = 0; index < 8; ++index) {
      code.push_back({Op::Constant, index, static_cast<std::uint32_t>(program.constants.size())});
      const Value constant = randomValue(shapes, addRandomType(shapes, random, 1), random);
      // A large int would only keep `range` busy.
      program.constants.push_back(constant.kind() == Kind::Int ? num(constant.asInt() % 5) : constant);
    }
    Function& function = program.functions[addFunction(program, 0, code)];
    const auto below = [&](std::uint32_t bound) { return static_cast<std::uint32_t>(random() % bound); };
    for (int attempt = 0; attempt < 12; ++attempt) {
      const Op op = below(3) == 0 ? Op::Apply : static_cast<Op>(below(opCount));
      function.code.push_back({op, below(10), below(op == Op::Apply ? builtinCount + 1 : 10), below(10)});
      function.places.emplace_back();
      RecordingContext context;
      context.leaveIterations(200);
      if (validate(program)) {
        const std::string outcome =
            failureOf([&] { return run(program, program.functions.idOf(function), {}, context); });
        if (outcome == "no failure") continue;
        CHECK(outcome.ends_with(")"));
      }
      // Taking it out again lets the next instruction be reached.
      function.code.pop_back();
      function.places.pop_back();
    }
  });
}

}  // namespace skald::testing
