#include "runtime/config/section.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "runtime/core/limits.hpp"
#include "runtime/core/result.hpp"
#include "runtime/core/spelling.hpp"
#include "runtime/core/unicode.hpp"

namespace skald {
namespace {

[[noreturn]] void refuseConfig(std::string_view place, std::string_view complaint) {
  throw Refused{{"invalid_config", fmt::format("{}: {}", place, complaint)}};
}

/// Without its byte order mark. The file may be a pipe. A problem's message goes on from the file's name.
Result<std::string> readSmallFile(const std::filesystem::path& path) {
  std::ifstream file{path, std::ios::binary};
  std::string text(limits::mebibyte + 1, '\0');
  if (file) file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) return Problem{{}, fmt::format("cannot be read: {}", std::strerror(errno))};
  text.resize(static_cast<std::size_t>(file.gcount()));
  if (text.size() > limits::mebibyte) return Problem{{}, "is larger than 1 MiB"};
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return Problem{{}, "is UTF-16; save it as UTF-8"};
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// The parser takes a value with no quotes for whatever it starts like, and says "Error while parsing KIND: ...".
bool isAboutBareValue(std::string_view description) {
  constexpr std::array kinds{"value", "boolean", "integer", "floating-point", "date", "time"};
  const std::string_view opening = description.substr(0, description.find(':'));
  return std::ranges::any_of(kinds, [&](std::string_view kind) { return opening.ends_with(kind); }) ||
         description.ends_with("key-value pair: expected a comment or whitespace");
}

/// The parser quotes what it saw, which may be a secret that lacks its quotes.
std::string withoutEcho(std::string_view description) {
  description = description.substr(0, description.find(", saw"));
  const bool quotesValue = description.find(": '") != std::string_view::npos;
  if (!quotesValue && !isAboutBareValue(description)) return std::string{description};
  return R"(this value cannot be read; text, durations and rates need quotes, as in "30s" or "10/s")";
}

std::string suggestionFor(std::string_view written, const std::vector<std::string_view>& known) {
  ClosestName closest{written};
  for (const std::string_view name : known) closest.consider(name);
  if (!closest.best().empty()) return fmt::format("did you mean `{}`?", closest.best());
  return fmt::format("the choices are: {}", fmt::join(known, ", "));
}

}  // namespace

struct Section::Table {
  std::filesystem::path file;
  std::shared_ptr<const toml::table> entries;
};

Section Section::read(const std::filesystem::path& file) {
  const auto text = readSmallFile(file);
  if (!text) refuseConfig(file.string(), "the file " + text.problem().message);
  try {
    return {std::make_shared<Table>(Table{file, std::make_shared<toml::table>(toml::parse(*text))}), {}, {}};
  } catch (const toml::parse_error& error) {
    refuseConfig(fmt::format("{}:{}", file.string(), error.source().begin.line),
                 "this is not TOML: " + withoutEcho(error.description()));
  }
}

std::string Section::pathOf(std::string_view key) const {
  return fmt::format("{}{}{}", path_, path_.empty() || key.empty() ? "" : ".", excerptOf(key));
}

std::string Section::place(std::string_view key) const {
  const toml::node* node = table_->entries->get(key);
  return fmt::format("{}:{}", table_->file.string(), (node != nullptr ? *node : *table_->entries).source().begin.line);
}

void Section::refuse(std::string_view key, std::string_view complaint) const {
  refuseConfig(place(key), fmt::format("`{}` {}", pathOf(key), complaint));
}

void Section::allowOnly(const std::vector<std::string_view>& known) const {
  for (const std::string& key : keys()) {
    if (std::ranges::find(known, key) == known.end()) refuse(key, "is not a setting; " + suggestionFor(key, known));
  }
}

std::vector<std::string> Section::keys() const {
  std::vector<std::string> names;
  for (const auto& [key, value] : *table_->entries) names.emplace_back(key.str());
  return names;
}

bool Section::has(std::string_view key) const { return table_->entries->contains(key); }
bool Section::isFalse(std::string_view key) const { return (*table_->entries)[key].value_exact<bool>() == false; }
bool Section::isText(std::string_view key) const { return (*table_->entries)[key].is_string(); }
bool Section::isInteger(std::string_view key) const { return (*table_->entries)[key].is_integer(); }

std::optional<Section> Section::section(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const toml::table* inner = (*table_->entries)[key].as_table();
  if (inner == nullptr) refuse(key, fmt::format("must be a table, such as [{}]", pathOf(key)));
  return Section{std::make_shared<Table>(Table{table_->file, {table_->entries, inner}}), pathOf(key), std::string{key}};
}

std::vector<Section> Section::sections(std::string_view key) const {
  std::vector<Section> found;
  const auto outer = section(key);
  for (const std::string& name : outer ? outer->keys() : std::vector<std::string>{}) {
    if (!(*outer->table_->entries)[name].is_table()) {
      outer->refuse(name, fmt::format("must be inside a table with a name, such as [{}.NAME]", pathOf(key)));
    }
    found.push_back(*outer->section(name));
  }
  return found;
}

std::optional<bool> Section::boolean(std::string_view key) const {
  const auto value = (*table_->entries)[key].value_exact<bool>();
  if (!value && has(key)) refuse(key, "must be true or false, without quotes");
  return value;
}

std::optional<std::int64_t> Section::integer(std::string_view key, std::int64_t least, std::int64_t most) const {
  const auto value = (*table_->entries)[key].value_exact<std::int64_t>();
  if (has(key) && !(value && *value >= least && *value <= most)) {
    refuse(key, fmt::format("must be a whole number from {} to {}, without quotes", least, most));
  }
  return value;
}

std::optional<double> Section::number(std::string_view key, double least, double most) const {
  const auto value = (*table_->entries)[key].value<double>();
  if (has(key) && !(value && *value >= least && *value <= most)) {
    refuse(key, fmt::format("must be a number from {} to {}, without quotes", least, most));
  }
  return value;
}

std::optional<std::string> Section::text(std::string_view key) const {
  auto value = (*table_->entries)[key].value_exact<std::string>();
  if (!value && has(key)) refuse(key, "must be a string in quotes");
  return value;
}

std::optional<std::vector<std::string>> Section::texts(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const toml::array* list = (*table_->entries)[key].as_array();
  if (list == nullptr) return std::vector{*text(key)};
  std::vector<std::string> values;
  for (const toml::node& item : *list) {
    if (!item.is_string()) refuse(key, "must be a list of strings in quotes");
    values.push_back(item.as_string()->get());
  }
  return values;
}

std::optional<std::size_t> Section::choice(std::string_view key, Names choices) const {
  const auto value = text(key);
  if (!value) return std::nullopt;
  const auto* found = std::ranges::find(choices, lowerCase(*value));
  if (found == choices.end()) refuse(key, "has an unknown value; " + suggestionFor(*value, choices));
  return found - choices.begin();
}

std::optional<Duration> Section::duration(std::string_view key, Duration least, Duration most) const {
  if (!has(key)) return std::nullopt;
  const auto value = parseDuration((*table_->entries)[key].value_or(std::string_view{}));
  if (!value || *value < least || *value > most) {
    refuse(key, fmt::format(R"(must be a duration from "{}" to "{}", with its unit and in quotes)",
                            formatDuration(least), formatDuration(most)));
  }
  return value;
}

std::optional<std::filesystem::path> Section::file(std::string_view key) const {
  const auto name = text(key);
  if (!name) return std::nullopt;
  std::filesystem::path path = table_->file.parent_path() / *name;
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) refuse(key, "names a folder, not a file");
  if (::access(path.c_str(), R_OK) != 0) refuse(key, fmt::format("cannot be read: {}", std::strerror(errno)));
  return path;
}

std::string Section::secretElsewhere() const {
  allowOnly({"env", "file"});
  if (has("env") == has("file")) refuse({}, "needs either `env` or `file`");
  if (const auto variable = text("env")) {
    const char* value = std::getenv(variable->c_str());
    if (value != nullptr) return value;
    // Someone may have put the secret itself here.
    const bool isName = variable->find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string::npos;
    refuse({}, fmt::format("needs the environment variable {}, which is not set",
                           isName ? excerptOf(*variable) : "named here"));
  }
  auto content = readSmallFile(*file("file"));
  if (!content) refuse("file", content.problem().message);
  return std::move(*content);
}

std::optional<Secret> Section::secret(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const auto node = (*table_->entries)[key];
  if (!node.is_string() && !node.is_table()) refuse(key, R"(must be a string, { env = "NAME" } or { file = "PATH" })");
  const std::string value = node.is_string() ? *text(key) : section(key)->secretElsewhere();
  if (trimSpace(value).empty()) refuse(key, "is empty");
  return Secret{std::string{trimSpace(value)}};
}

}  // namespace skald
