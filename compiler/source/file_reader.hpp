#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "runtime/core/result.hpp"

namespace skald::compiler {

inline constexpr std::size_t maxSourceBytes = std::size_t{8} << 20U;

/// By its extension, in any letter case.
[[nodiscard]] bool isSagaFile(const std::string& path);

/// The compiler's only way to files.
class FileReader {
 public:
  virtual ~FileReader() = default;

  /// The bytes as saved.
  [[nodiscard]] virtual Result<std::string> read(const std::string& path) const = 0;
  /// The `.saga` files below a folder, sorted; any other path stands for itself.
  [[nodiscard]] virtual Result<std::vector<std::string>> expand(const std::string& path) const = 0;
  /// Equal for all paths that lead to one file.
  [[nodiscard]] virtual std::string identity(const std::string& path) const = 0;
};

class DiskReader final : public FileReader {
 public:
  [[nodiscard]] Result<std::string> read(const std::string& path) const override;
  [[nodiscard]] Result<std::vector<std::string>> expand(const std::string& path) const override;
  [[nodiscard]] std::string identity(const std::string& path) const override;
};

/// Files held in memory, such as an editor's unsaved text. They hide those of `below`, which must outlive this reader.
class MemoryReader final : public FileReader {
 public:
  explicit MemoryReader(const FileReader* below = nullptr) : below_{below} {}

  void put(const std::string& path, std::string text) { files_[identity(path)] = std::move(text); }

  [[nodiscard]] Result<std::string> read(const std::string& path) const override;
  [[nodiscard]] Result<std::vector<std::string>> expand(const std::string& path) const override;
  [[nodiscard]] std::string identity(const std::string& path) const override;

 private:
  const FileReader* below_;
  std::map<std::string, std::string> files_;
};

}  // namespace skald::compiler
