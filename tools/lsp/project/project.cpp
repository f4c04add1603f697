#include "tools/lsp/project/project.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "compiler/source/unicode.hpp"

namespace skald::lsp {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
constexpr std::size_t maxFolderEntries = 200'000;

/// Leaves out what cannot be read, as one such folder must not hide the others.
void listSagaFiles(const std::string& folder, bool descends, std::vector<std::string>& found) {
  std::error_code error;
  std::size_t entries = 0;
  for (fs::recursive_directory_iterator entry{folder, fs::directory_options::skip_permission_denied, error};
       !error && entry != fs::end(entry) && ++entries <= maxFolderEntries; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!descends || name.starts_with('.') || name == "node_modules") entry.disable_recursion_pending();
    if (!name.starts_with('.') && compiler::isSagaFile(name)) found.push_back(entry->path());
  }
}

bool isAscii(std::string_view text) {
  return std::ranges::none_of(text, [](char byte) { return (byte & 0x80) != 0; });
}

bool hasWord(std::string_view text, std::string_view word) {
  const auto goesOn = [&](std::size_t place) {
    return place < text.size() && isAscii(text.substr(place, 1)) && compiler::isNameByte(text[place]);
  };
  for (std::size_t place = text.find(word); place != std::string_view::npos; place = text.find(word, place + 1)) {
    if (!goesOn(place - 1) && !goesOn(place + word.size())) return true;
  }
  return false;
}

}  // namespace

void Document::replace(std::optional<Range> range, const std::string& text) {
  std::string changed = range ? file.text() : std::string{};
  const std::uint32_t begin = range ? offsetAt(file, range->start) : 0;
  const std::uint32_t end = range ? std::max(begin, offsetAt(file, range->end)) : 0;
  changed.replace(begin, end - begin, text);
  mark = changed.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
  file = {file.path(), std::move(changed)};
}

Project::~Project() {
  std::error_code ignored;
  if (!libraryFolder_.empty()) fs::remove_all(libraryFolder_, ignored);
}

Result<std::string> Project::read(const std::string& path) const {
  if (const auto open = documents_.find(identity(path)); open != documents_.end()) return open->second.file.text();
  // A half-typed import can name a pipe or a device, and reading that would never end.
  if (std::error_code error; fs::is_other(path, error)) return Problem{"unreadable_file", "it is not a plain file"};
  return disk_.read(path);
}

Result<std::vector<std::string>> Project::expand(const std::string& path) const { return disk_.expand(path); }

Document& Project::open(const std::string& uri) {
  forgetFiles();
  const std::string path = pathOfUri(uri);
  return documents_.insert_or_assign(identity(path), Document{.uri = uri, .file = {path, ""}}).first->second;
}

void Project::close(const std::string& uri) {
  forgetFiles();
  documents_.erase(identity(pathOfUri(uri)));
  ofDocuments_.erase(pathOfUri(uri));
}

Document* Project::documentAt(const std::string& identity) {
  const auto found = documents_.find(identity);
  return found != documents_.end() ? &found->second : nullptr;
}

void Project::addFolder(const std::string& uri) {
  forgetFiles();
  folders_.insert(pathOfUri(uri));
}

void Project::removeFolder(const std::string& uri) {
  forgetFiles();
  folders_.erase(pathOfUri(uri));
}

const std::vector<std::string>& Project::files() {
  if (files_) return *files_;
  std::vector<std::string>& found = files_.emplace();
  std::set<std::string> neighbourhoods;
  for (const auto& [key, document] : documents_) {
    found.push_back(document.file.path());
    neighbourhoods.insert(fs::path{document.file.path()}.parent_path());
  }
  for (const std::string& folder : neighbourhoods) listSagaFiles(folder, false, found);
  for (const std::string& folder : folders_) listSagaFiles(folder, true, found);
  std::set<std::string> seen;
  std::erase_if(found, [&](const std::string& path) { return !seen.insert(identity(path)).second; });
  std::ranges::sort(found);
  return found;
}

Project::Shared Project::snapshot(const std::vector<std::string>& paths) {
  const bool isDocument = paths.size() == 1 && documents_.contains(identity(paths.front()));
  if (!isDocument && latest_.first != paths) latest_ = {paths, nullptr};
  Shared& kept = isDocument ? ofDocuments_[paths.front()] : latest_.second;
  if (!kept || !kept->isCurrent(*this)) kept = std::make_shared<Snapshot>(paths, *this);
  return kept;
}

std::vector<std::string> Project::filesMentioning(const std::string& path, const std::vector<std::string>& words) {
  std::vector<std::string> found{path};
  for (const std::string& other : files()) {
    if (other == path) continue;
    const Result<std::string> bytes = read(other);
    if (!bytes) continue;
    const std::string text = compiler::decodeText(*bytes).text;
    // Accents can be stored in two ways.
    const auto mayHold = [&](const std::string& word) { return isAscii(word) ? hasWord(text, word) : !isAscii(text); };
    if (std::ranges::any_of(words, mayHold)) found.push_back(other);
  }
  return found;
}

std::string Project::copyOfLibrary(const SourceFile& library) {
  if (libraryFolder_.empty()) {
    std::string pattern = fs::temp_directory_path() / "skald-std-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::system_error{errno, std::generic_category(), pattern};
    libraryFolder_ = pattern;
  }
  const std::string path = fmt::format("{}/{}.saga", libraryFolder_, library.path());
  if (!fs::exists(path)) {
    std::ofstream{path, std::ios::binary} << library.text();
    fs::permissions(path, fs::perms::owner_read);
  }
  return path;
}

std::string Project::uriOf(const Snapshot& snapshot, FileId file) {
  if (const Document* open = documentAt(snapshot.identityOf(file))) return open->uri;
  return uriOfPath(snapshot.isLibrary(file) ? copyOfLibrary(snapshot.source(file)) : snapshot.source(file).path());
}

Range Project::rangeOf(const Snapshot& snapshot, Span span) {
  const Document* open = documentAt(snapshot.identityOf(span.file));
  const auto positionOf = [&](std::uint32_t offset) {
    Position position = positionAt(snapshot.source(span.file), offset);
    if (position.line == 0 && open != nullptr && open->mark > 0) ++position.character;
    return position;
  };
  return {positionOf(span.begin), positionOf(span.end)};
}

}  // namespace skald::lsp
