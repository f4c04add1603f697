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

[[nodiscard]] std::string readFile(const std::string& path, std::size_t maxBytes);

/// Afterwards the file holds all of `bytes` or is as it was, even if the machine stops.
void writeFile(const std::string& path, std::string_view bytes);

}  // namespace skald::cli
