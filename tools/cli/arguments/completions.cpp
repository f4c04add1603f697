#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "tools/cli/arguments/menu.hpp"

namespace skald::cli {
namespace {

/// Where the words before the cursor have led.
struct Cursor {
  const CLI::App* command;
  const CLI::Option* awaitsValue = nullptr;
  std::size_t arguments = 0;
  bool flagsEnded = false;
};

bool takesValue(const CLI::Option* option) { return option != nullptr && option->get_items_expected_max() > 0; }

Cursor follow(const CLI::App& root, std::span<const std::string> words) {
  Cursor cursor{&root};
  for (const std::string& word : words) {
    const auto named = cursor.command->get_subcommands([&](const CLI::App* one) { return one->check_name(word); });
    if (cursor.awaitsValue != nullptr) {
      if (word != "=") cursor.awaitsValue = nullptr;  // bash makes three words of `--flag=value`
    } else if (word == "--") {
      cursor.flagsEnded = true;
    } else if (!cursor.flagsEnded && word.size() > 1 && word.starts_with('-')) {
      const CLI::Option* flag = cursor.command->get_option_no_throw(word);
      if (takesValue(flag)) cursor.awaitsValue = flag;
    } else if (!named.empty()) {
      cursor = {named.front()};
    } else {
      ++cursor.arguments;
    }
  }
  return cursor;
}

const CLI::Option* argumentAt(const Cursor& cursor) {
  const auto arguments = cursor.command->get_options([](const CLI::Option* one) { return one->get_positional(); });
  if (cursor.arguments < arguments.size()) return arguments[cursor.arguments];
  return !arguments.empty() && arguments.back()->get_items_expected_max() > 1 ? arguments.back() : nullptr;
}

void offer(std::string_view word, std::string_view help, std::string_view typed) {
  if (word.starts_with(typed)) fmt::print("{}\t{}\n", word, help);
}

/// The help's name for a value tells what it is: a file, a folder or one of `a|b`.
void offerValues(const CLI::Option* option, std::string_view typed) {
  std::string name = option != nullptr ? option->get_type_name() : "";
  if (option != nullptr && name.empty()) name = option->get_name(true);
  const bool isFile = name == "PATH" || name == "FILE" || name == "OUT" || name == "OLD" || name == "NEW";
  fmt::print("{}\n", isFile ? "files" : name == "DIR" ? "folders" : "words");
  if (name.find('|') == std::string::npos) return;
  for (const std::string& choice : CLI::detail::split(name, '|')) offer(choice, "", typed);
}

void offerFlags(const CLI::App& command, std::string_view typed) {
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) offer("--" + name, option->get_description(), typed);
  }
}

}  // namespace

void printCompletions(const CLI::App& root, const std::vector<std::string>& words) {
  const std::string& typed = words.back();
  const Cursor cursor = follow(root, std::span{words}.first(words.size() - 1));
  if (cursor.awaitsValue != nullptr) return offerValues(cursor.awaitsValue, typed);
  if (typed.starts_with('-') && !cursor.flagsEnded) {
    fmt::print("words\n");
    return offerFlags(*cursor.command, typed);
  }
  offerValues(argumentAt(cursor), typed);
  if (cursor.arguments > 0) return;
  for (const CLI::App* command : cursor.command->get_subcommands({})) {
    offer(command->get_name(), command->get_description(), typed);
  }
}

}  // namespace skald::cli
