#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// All of these throw `Refused`, naming the file and the cause.
namespace skald::cli {

/// A file or standard input, read once from start to end.
class InputFile {
 public:
  /// `-` is standard input.
  explicit InputFile(const std::string& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  [[nodiscard]] const std::string& name() const { return name_; }
  /// In bytes; 0 for a pipe.
  [[nodiscard]] std::size_t size() const;
  /// Whether `readMore` would return at once.
  [[nodiscard]] bool isReady() const;
  /// Appends the next bytes. False at the end.
  bool readMore(std::string& out);

 private:
  std::string name_;
  int descriptor_;
};

/// A file for its owner alone, which appears whole in `finish` or not at all. It never replaces another.
class NewPrivateFile {
 public:
  explicit NewPrivateFile(std::string path);
  NewPrivateFile(const NewPrivateFile&) = delete;
  NewPrivateFile& operator=(const NewPrivateFile&) = delete;
  ~NewPrivateFile();

  void append(std::string_view bytes);
  void finish();

 private:
  std::string path_;
  std::string draft_;
  int descriptor_ = -1;
};

[[nodiscard]] std::string readFile(const std::string& path, std::size_t maxBytes);

/// Afterwards the file holds all of `bytes` or is as it was, even if the machine stops.
void writeFile(const std::string& path, std::string_view bytes);

}  // namespace skald::cli
