#include "compiler/source/file_reader.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

namespace skald::compiler {
namespace {

namespace fs = std::filesystem;

Problem unreadable(std::string reason) { return {"unreadable_file", std::move(reason)}; }

}  // namespace

bool isSagaFile(const std::string& path) {
  return std::ranges::equal(fs::path{path}.extension().string(), std::string_view{".saga"},
                            [](unsigned char written, char wanted) { return std::tolower(written) == wanted; });
}

Result<std::string> DiskReader::read(const std::string& path) const {
  std::error_code error;
  if (fs::is_directory(path, error)) return unreadable("it is a folder");
  std::ifstream file{path, std::ios::binary};
  if (!file) return unreadable(std::generic_category().message(errno));
  std::string bytes;
  std::array<char, 1U << 16U> chunk;
  // One chunk past the limit is enough for the caller to refuse it.
  while (file && bytes.size() <= maxSourceBytes) {
    file.read(chunk.data(), chunk.size());
    bytes.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (file.bad()) return unreadable(std::generic_category().message(errno));
  return bytes;
}

Result<std::vector<std::string>> DiskReader::expand(const std::string& path) const {
  std::error_code error;
  if (!fs::is_directory(path, error)) return std::vector{path};
  std::vector<std::string> found;
  for (fs::recursive_directory_iterator entry{path, error}; !error && entry != fs::end(entry); entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::error_code unknown; isSagaFile(entry->path()) && !entry->is_directory(unknown)) {
      found.push_back(entry->path().string());
    }
  }
  if (error) return unreadable(error.message());
  if (found.empty()) return unreadable("the folder holds no .saga file");
  std::ranges::sort(found);
  return found;
}

std::string DiskReader::identity(const std::string& path) const {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : resolved.string();
}

Result<std::string> MemoryReader::read(const std::string& path) const {
  if (const auto file = files_.find(identity(path)); file != files_.end()) return file->second;
  if (below_ != nullptr) return below_->read(path);
  return unreadable("there is no such file");
}

Result<std::vector<std::string>> MemoryReader::expand(const std::string& path) const {
  if (below_ != nullptr) return below_->expand(path);
  const std::string folder = (fs::path{identity(path)} / "").string();
  std::vector<std::string> found;
  for (const auto& [name, text] : files_) {
    if (name.starts_with(folder) && isSagaFile(name)) found.push_back(name);
  }
  return found.empty() ? std::vector{path} : found;
}

std::string MemoryReader::identity(const std::string& path) const {
  return below_ != nullptr ? below_->identity(path) : fs::path{path}.lexically_normal().string();
}

}  // namespace skald::compiler
