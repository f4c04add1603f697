#include "tools/cli/support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <tuple>

#include "runtime/core/limits.hpp"
#include "runtime/core/result.hpp"

namespace skald::cli {
namespace {

Refused fileRefusal(std::string_view verb, std::string_view path, int cause = errno) {
  return Refused{{fmt::format("cannot_{}", verb), fmt::format("cannot {} {}: {}", verb, path, std::strerror(cause))}};
}

bool writeAndClose(std::FILE* file, std::string_view bytes, bool sync) {
  if (file == nullptr) return false;
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() && std::fflush(file) == 0 &&
                       (!sync || ::fsync(::fileno(file)) == 0);
  return std::fclose(file) == 0 && written;
}

/// With the permissions of the file that it will replace, and its owner too if we may give files away.
std::FILE* openDraft(const std::string& draft, const std::string& target) {
  std::FILE* file = std::fopen(draft.c_str(), "wbx");
  if (struct stat status{}; file != nullptr && ::stat(target.c_str(), &status) == 0) {
    std::ignore = ::fchown(::fileno(file), status.st_uid, status.st_gid);
    ::fchmod(::fileno(file), status.st_mode & ACCESSPERMS);
  }
  return file;
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : name_{path == "-" ? "standard input" : path},
      descriptor_{path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY)} {
  if (descriptor_ < 0) throw fileRefusal("read", name_);
}

InputFile::~InputFile() { ::close(descriptor_); }

std::size_t InputFile::size() const {
  struct stat status{};
  return ::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) ? static_cast<std::size_t>(status.st_size) : 0;
}

bool InputFile::isReady() const {
  pollfd watched{.fd = descriptor_, .events = POLLIN};
  return ::poll(&watched, 1, 0) != 0;
}

bool InputFile::readMore(std::string& out) {
  std::array<char, 65536> buffer;
  const auto count = ::read(descriptor_, buffer.data(), buffer.size());
  if (count < 0) throw fileRefusal("read", name_);
  out.append(buffer.data(), static_cast<std::size_t>(count));
  return count > 0;
}

NewPrivateFile::NewPrivateFile(std::string path) : path_{std::move(path)}, draft_{path_ + ".XXXXXX"} {
  if (::access(path_.c_str(), F_OK) == 0) throw fileRefusal("write", path_, EEXIST);
  descriptor_ = ::mkstemp(draft_.data());
  if (descriptor_ < 0) throw fileRefusal("write", path_);
}

NewPrivateFile::~NewPrivateFile() {
  ::close(descriptor_);
  std::remove(draft_.c_str());
}

void NewPrivateFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0) throw fileRefusal("write", path_);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void NewPrivateFile::finish() {
  if (::fsync(descriptor_) != 0 || std::rename(draft_.c_str(), path_.c_str()) != 0) throw fileRefusal("write", path_);
}

std::string readFile(const std::string& path, std::size_t maxBytes) {
  InputFile file{path};
  std::string bytes;
  while (file.readMore(bytes)) {
    if (bytes.size() > maxBytes) {
      throw Refused{{"too_large", fmt::format("{} is larger than {} MiB", file.name(), maxBytes / limits::mebibyte)}};
    }
  }
  return bytes;
}

void writeFile(const std::string& path, std::string_view bytes) {
  namespace fs = std::filesystem;
  if (fs::exists(path) && !fs::is_regular_file(path)) {  // renaming would replace the device or pipe itself
    if (!writeAndClose(std::fopen(path.c_str(), "wb"), bytes, false)) throw fileRefusal("write", path);
    return;
  }
  const std::string target = fs::weakly_canonical(path);
  const std::string draft = fmt::format("{}.{}.tmp", target, ::getpid());
  if (!writeAndClose(openDraft(draft, target), bytes, true) || std::rename(draft.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    std::remove(draft.c_str());
    throw fileRefusal("write", path, cause);
  }
}

}  // namespace skald::cli
