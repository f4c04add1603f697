#include "runtime/core/program_file.hpp"

#include <fmt/core.h>
#include <boost/crc.hpp>

#include "runtime/core/archive.hpp"

namespace skald {

void members(auto& archive, Is<Place> auto& place) { archive(place.file, place.line); }
void members(auto& archive, Is<Field> auto& field) { archive(field.name, field.wireName, field.type, field.fallback); }
void members(auto& archive, Is<Type> auto& type) {
  archive(type.kind, type.optional, type.name, type.key, type.element, type.fields);
}
void members(auto& archive, Is<RetryPolicy> auto& policy) {
  archive(policy.immediate, policy.delayed, policy.backoff, policy.factorPerMille, policy.jitterPerMille, policy.max,
          policy.within);
}
void members(auto& archive, Is<MessageType> auto& message) {
  archive(message.name, message.wireName, message.kind, message.shape, message.service, message.returns,
          message.rejects, message.sendPolicy);
}
void members(auto& archive, Is<Instruction> auto& instruction) {
  archive(instruction.op, instruction.a, instruction.b, instruction.c);
}
void members(auto& archive, Is<Function> auto& function) {
  archive(function.name, function.parameters, function.registers, function.code, function.places);
}
void members(auto& archive, Is<Slot> auto& slot) { archive(slot.name, slot.type, slot.lookup); }
void members(auto& archive, Is<Route> auto& route) {
  archive(route.message, route.slot, route.value, route.missing, route.patience);
}
void members(auto& archive, Is<Item> auto& item) {
  archive(item.kind, item.messages, item.guard, item.body, item.place);
}
void members(auto& archive, Is<Timer> auto& timer) { archive(timer.kind, timer.when, timer.body, timer.place); }
void members(auto& archive, Is<Deadline> auto& deadline) {
  archive(deadline.name, deadline.state, deadline.when, deadline.until, deadline.body, deadline.place);
}
void members(auto& archive, Is<Situation> auto& known) {
  archive(known.waits, known.unassigned, known.awaits, known.undoes, known.owes, known.needs);
}
void members(auto& archive, Is<State> auto& state) {
  archive(state.name, state.parent, state.kind, state.entry, state.exit, state.items, state.timers, state.place,
          state.situation);
}
void members(auto& archive, Is<Undo> auto& undo) { archive(undo.command, undo.build, undo.policy); }
void members(auto& archive, Is<CallSite> auto& site) {
  archive(site.command, site.policy, site.undo, site.loop, site.place);
}
void members(auto& archive, Is<Rollback> auto& rollback) {
  archive(rollback.only, rollback.pendingOnly, rollback.parallel, rollback.target, rollback.otherwise, rollback.place);
}
void members(auto& archive, Is<Invariant> auto& invariant) {
  archive(invariant.text, invariant.holds, invariant.place);
}
void members(auto& archive, Is<StateMapping> auto& mapping) { archive(mapping.from, mapping.to, mapping.enter); }
void members(auto& archive, Is<OldField> auto& field) { archive(field.name, field.type, field.copies); }
void members(auto& archive, Is<Migration> auto& block) {
  archive(block.from, block.states, block.reads, block.dropped, block.body, block.assigns, block.needs, block.place);
}
void members(auto& archive, Is<Program> auto& program) {
  archive(program.saga, program.version, program.fingerprint, program.files, program.graph, program.table);
  archive(program.types, program.messages, program.constants, program.functions);
  archive(program.keyName, program.keyType, program.reusable, program.slots, program.initialise, program.routes,
          program.starts, program.states, program.sites, program.rollbacks, program.deadlines, program.invariants,
          program.migrations);
}

namespace {

// The first byte is not UTF-8, so no source file starts with it.
constexpr std::string_view bytecodeSignature = "\x89SKALD\r\n";

std::string checksumOf(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  std::string checksum;
  ByteWriter{checksum}.word(crc.checksum());
  return checksum;
}

std::string behaviourOf(Program program) {
  const auto forgetPlaces = [](auto& rows) {
    for (auto& row : rows) row.place = {};
  };
  program.fingerprint.clear();
  program.files.clear();
  program.graph.clear();
  program.table.clear();
  for (Function& function : program.functions) {
    function.name.clear();
    function.places.clear();
  }
  for (State& state : program.states) {
    forgetPlaces(state.items);
    forgetPlaces(state.timers);
  }
  forgetPlaces(program.starts);
  forgetPlaces(program.states);
  forgetPlaces(program.sites);
  forgetPlaces(program.rollbacks);
  forgetPlaces(program.deadlines);
  forgetPlaces(program.invariants);
  forgetPlaces(program.migrations);
  std::string bytes;
  Saver{bytes}(program);
  return bytes;
}

/// Throws `CorruptBytes`.
Result<std::vector<Program>> loadPrograms(std::string_view bytes, std::string* attachment) {
  if (bytes.size() < bytecodeSignature.size() + checksumBytes) throw CorruptBytes{"the data ends too early"};
  const std::string_view content = bytes.substr(0, bytes.size() - checksumBytes);
  if (!bytes.ends_with(checksumOf(content))) throw CorruptBytes{"its checksum does not match"};
  Loader load{content.substr(bytecodeSignature.size())};
  std::uint64_t format = 0;
  load(format);
  if (format != bytecodeFormat) {
    return Problem{"unsupported_bytecode",
                   fmt::format("the bytecode has format {}, but this Skald reads format {}; compile the source again",
                               format, bytecodeFormat)};
  }
  std::size_t count = 0;
  load(count);
  std::vector<Program> programs;
  for (; count > 0; --count) {
    load(programs.emplace_back());
    if (const auto valid = validate(programs.back()); !valid) return valid.problem();
  }
  if (std::string unwanted; !load.atEnd()) load(attachment != nullptr ? *attachment : unwanted);
  if (!load.atEnd()) throw CorruptBytes{"more follows the last program"};
  return programs;
}

}  // namespace

void appendChecksum(std::string& bytes) { bytes += checksumOf(bytes); }

std::string encodePrograms(std::span<const Program> programs, const std::string& attachment) {
  std::string bytes{bytecodeSignature};
  Saver{bytes}(bytecodeFormat, programs);
  if (!attachment.empty()) Saver{bytes}(attachment);
  appendChecksum(bytes);
  return bytes;
}

Result<std::vector<Program>> decodePrograms(std::string_view bytes, std::string* attachment) {
  if (!hasBytecodeSignature(bytes)) return Problem{"invalid_bytecode", "this is not Skald bytecode"};
  try {
    return loadPrograms(bytes, attachment);
  } catch (const CorruptBytes& damage) {
    return Problem{"invalid_bytecode",
                   fmt::format("the bytecode is damaged: {}; compile the source again", damage.what())};
  }
}

std::vector<std::shared_ptr<const Program>> sharePrograms(std::vector<Program> programs) {
  std::vector<std::shared_ptr<const Program>> shared;
  shared.reserve(programs.size());
  for (Program& program : programs) shared.push_back(std::make_shared<const Program>(std::move(program)));
  return shared;
}

bool hasBytecodeSignature(std::string_view bytes) { return bytes.starts_with(bytecodeSignature); }

bool sameCode(const Program& left, const Program& right) { return behaviourOf(left) == behaviourOf(right); }

}  // namespace skald
