#include "runtime/embed/setup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "runtime/core/limits.hpp"
#include "runtime/core/program_file.hpp"

namespace skald::embed {
namespace {

constexpr std::uintmax_t mostBytecodeBytes = 256 * limits::mebibyte;

std::set<MessageId> commandsSentBy(const Program& program) {
  std::set<MessageId> commands;
  for (const CallSite& site : program.sites) {
    commands.insert(site.command);
    if (site.undo) commands.insert(site.undo->command);
  }
  for (const Function& function : program.functions) {
    for (const Instruction& instruction : function.code) {
      if (instruction.op == Op::Send) commands.emplace(instruction.a);
    }
  }
  return commands;
}

std::optional<Problem> flawInLimits(const Catalog& catalog, const std::string& service, const ServiceLimits& limits) {
  if (std::ranges::count(catalog.services(), service) == 0) {
    return Problem{"unknown_service", fmt::format("`limits` names {}, but the sagas call only: {}", service,
                                                  fmt::join(catalog.services(), ", "))};
  }
  const auto fits = [](Duration time) { return time > Duration{} && time <= std::chrono::days{1}; };
  const bool rateFits = !limits.rate || (limits.rate->count > 0 && fits(limits.rate->period));
  const bool pausesFit = fits(limits.breaker.pause) && fits(limits.breaker.longestPause);
  if (limits.concurrency > 0 && rateFits && pausesFit && !limits.pushed) return std::nullopt;
  return Problem{
      "invalid_options",
      fmt::format("the limits of {} need counts above 0 and times of up to a day, and cannot be `pushed`", service)};
}

}  // namespace

Result<> checkServed(const Setup& setup) {
  const auto catalog = Catalog::make(setup.programs);
  if (!catalog) return catalog.problem();
  for (const auto& [service, limits] : setup.limits) {
    if (auto flaw = flawInLimits(**catalog, service, limits)) return *flaw;
  }
  std::set<std::string> unserved;
  for (const ProgramPointer& program : setup.programs) {
    for (const MessageId id : commandsSentBy(*program)) {
      const MessageType& command = program->messages[id];
      const bool bySaga = (*catalog)->hears(command.wireName);
      const bool elsewhere = bySaga || std::ranges::count(setup.remoteServices, command.service) > 0;
      const bool here = setup.handlers.contains(command.wireName);
      if (!here && !elsewhere) unserved.insert(fmt::format("{} of service {}", command.name, command.service));
      if (here && elsewhere) {
        return Problem{"served_twice", fmt::format("{} has a handler, but {}", command.name,
                                                   bySaga ? "a hosted saga takes it" : "its service is remote")};
      }
    }
  }
  if (unserved.empty()) return {};
  return Problem{"unserved_command",
                 fmt::format("nothing serves {}; `serve` each, or name its service in `remoteServices`",
                             fmt::join(unserved, ", "))};
}

std::map<std::string, CommandHandlers> handlersByService(const CommandHandlers& handlers, const Catalog& catalog) {
  std::map<std::string, CommandHandlers> services;
  for (const auto& [name, versions] : catalog.sagas()) {
    for (const ProgramPointer& program : versions.programs) {
      for (const MessageId id : commandsSentBy(*program)) {
        const MessageType& command = program->messages[id];
        const auto handler = handlers.find(command.wireName);
        if (handler != handlers.end()) services[command.service].insert(*handler);
      }
    }
  }
  return services;
}

Result<std::vector<ProgramPointer>> readBytecode(const std::filesystem::path& path) {
  const auto refusal = [&](const std::string& cause) {
    return Problem{"invalid_program", fmt::format("cannot load {}: {}", path.string(), cause)};
  };
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return refusal(error.message());
  if (size > mostBytecodeBytes) return refusal(fmt::format("it is over {} MiB", mostBytecodeBytes / limits::mebibyte));
  std::string bytes(size, '\0');
  if (!std::ifstream{path, std::ios::binary}.read(bytes.data(), std::ssize(bytes))) return refusal("it is unreadable");
  if (!hasBytecodeSignature(bytes)) return refusal("it is not from `skald compile --target bytecode`");
  auto decoded = decodePrograms(bytes);
  if (!decoded) return refusal(decoded.problem().message);
  return sharePrograms(std::move(*decoded));
}

}  // namespace skald::embed
