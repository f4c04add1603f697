#include "tools/cli/arguments/menu.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace skald::cli {

std::string examples(std::initializer_list<std::string_view> lines) {
  return fmt::format("Examples:\n  {}", fmt::join(lines, "\n  "));
}

CLI::Validator accepting(std::function<bool(const std::string&)> accepts, const std::string& expected) {
  return CLI::Validator{[accepts = std::move(accepts), expected](const std::string& text) {
                          return accepts(text) ? "" : fmt::format("expected {}, found `{}`", expected, text);
                        },
                        ""};
}

CLI::Validator notEmpty() {
  return accepting([](const std::string& text) { return !text.empty(); }, "a value");
}

CLI::Option* addChoice(CLI::App& app, const std::string& flag, std::string& value, const std::string& help,
                       const std::vector<std::string>& choices) {
  const auto isChoice = [choices](const std::string& text) { return std::ranges::count(choices, text) == 1; };
  const std::string listed = fmt::to_string(fmt::join(choices, "|"));
  return app.add_option(flag, value, help)
      ->transform([](const std::string& text) { return CLI::detail::to_lower(text); })
      ->check(accepting(isChoice, listed))
      ->type_name(listed)
      ->capture_default_str();
}

void addRequired(CLI::App& app, const std::string& name, std::string& value, const std::string& help) {
  app.add_option(name, value, help)->required()->check(notEmpty())->type_name("");
}

}  // namespace skald::cli
