#include "runtime/config/token.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/json.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {
namespace {

/// A JSON string is also one in TOML.
std::string inQuotes(std::string_view text) {
  std::string quoted;
  appendJsonString(quoted, text);
  return quoted;
}

std::string tomlList(std::vector<std::string> texts) {
  std::ranges::transform(texts, texts.begin(), inQuotes);
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

std::string tomlKey(const std::string& name) {
  const auto isBare = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte == '-'; };
  return std::ranges::all_of(name, isBare) ? name : inQuotes(name);
}

std::optional<std::string> flawInTokenOptions(const TokenOptions& options) {
  if (const auto flaw = flawInTokenName(options.name)) return fmt::format("the token {}", *flaw);
  const auto has = [&](std::string_view role) { return std::ranges::count(options.roles, role) > 0; };
  const bool isWorker = has("work") && !has("operate");
  if (isWorker && options.services.empty()) return "the role `work` needs --service NAME, or --service '*' for all";
  if (!isWorker && !options.services.empty())
    return "--service is for a token with the role `work` and without `operate`";
  return std::nullopt;
}

}  // namespace

Exit token(const TokenOptions& options) {
  if (const auto flaw = flawInTokenOptions(options)) {
    printError(*flaw);
    return Exit::BadUsage;
  }
  const Secret made = newToken();
  std::string section = fmt::format("\n[tokens.{}]\nroles = {}\n", tomlKey(options.name), tomlList(options.roles));
  if (!options.services.empty()) section += fmt::format("services = {}\n", tomlList(options.services));
  section += fmt::format("sha256 = \"{}\"\n", TokenDigest::of(made.reveal()).hex());
  if (options.json) {
    fmt::print("{{\"token\":{},\"config\":{}}}\n", inQuotes(made.reveal()), inQuotes(section));
    return Exit::Success;
  }
  // Apart, so that appending the output to the configuration file leaves the token out of it.
  fmt::print(stderr, "The token, which is shown only now: {}\n", made.reveal());
  fmt::print("{}", section);
  return Exit::Success;
}

}  // namespace skald::cli
