#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/config/secret.hpp"
#include "runtime/core/time.hpp"

namespace skald {

/// A table of the configuration file. A key that is absent gives nothing. Every mistake throws `Refused` with the
/// file and the line, and never quotes a value, as any of them may be a secret in the wrong place.
class Section {
 public:
  using Names = std::initializer_list<std::string_view>;

  [[nodiscard]] static Section read(const std::filesystem::path& file);

  /// Refuses any other key.
  void allowOnly(const std::vector<std::string_view>& known) const;
  /// With an empty key, the mistake is the table's own. `complaint` goes on from the key's name: "must be even".
  [[noreturn]] void refuse(std::string_view key, std::string_view complaint) const;

  /// Its own key: `payments` for `[services.payments]`.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// FILE:LINE
  [[nodiscard]] std::string place(std::string_view key = {}) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] bool isFalse(std::string_view key) const;
  [[nodiscard]] bool isText(std::string_view key) const;
  [[nodiscard]] bool isInteger(std::string_view key) const;

  [[nodiscard]] std::optional<Section> section(std::string_view key) const;
  /// The tables `[key.NAME]`.
  [[nodiscard]] std::vector<Section> sections(std::string_view key) const;
  [[nodiscard]] std::optional<bool> boolean(std::string_view key) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view key, std::int64_t least, std::int64_t most) const;
  /// With or without a fraction.
  [[nodiscard]] std::optional<double> number(std::string_view key, double least, double most) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  /// A list of strings, or one string.
  [[nodiscard]] std::optional<std::vector<std::string>> texts(std::string_view key) const;
  /// The position among `choices`, in any letter case.
  [[nodiscard]] std::optional<std::size_t> choice(std::string_view key, Names choices) const;
  /// As in source: `"30s"`.
  [[nodiscard]] std::optional<Duration> duration(std::string_view key, Duration least, Duration most) const;
  /// A file that can be read, relative to the folder of the configuration file.
  [[nodiscard]] std::optional<std::filesystem::path> file(std::string_view key) const;
  /// A string, `{ env = "NAME" }` or `{ file = "PATH" }`, without white space at its ends, and not empty.
  [[nodiscard]] std::optional<Secret> secret(std::string_view key) const;

 private:
  struct Table;
  Section(std::shared_ptr<const Table> table, std::string path, std::string name)
      : table_{std::move(table)}, path_{std::move(path)}, name_{std::move(name)} {}

  [[nodiscard]] std::string pathOf(std::string_view key) const;
  [[nodiscard]] std::string secretElsewhere() const;

  std::shared_ptr<const Table> table_;
  std::string path_;
  std::string name_;
};

}  // namespace skald
