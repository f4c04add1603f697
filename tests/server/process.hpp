#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace skald::testing {

/// A run of the `skald` program, killed if it is still there when this is destroyed.
class Process {
 public:
  Process(std::vector<std::string> arguments, std::filesystem::path errorFile);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// From its standard output; empty at the end.
  [[nodiscard]] std::string readLine() const;
  [[nodiscard]] std::string errors() const;
  [[nodiscard]] pid_t id() const { return id_; }
  void signal(int number) const;
  /// The exit status, or 128 plus the signal that ended it.
  int wait();

 private:
  std::filesystem::path errorFile_;
  pid_t id_ = 0;
  int output_ = -1;
  std::optional<int> status_;
};

}  // namespace skald::testing
