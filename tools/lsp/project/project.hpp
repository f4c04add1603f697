#pragma once

#include <memory>
#include <set>

#include "tools/lsp/project/snapshot.hpp"

namespace skald::lsp {

/// A file that is open in the editor.
struct Document {
  std::string uri;
  std::int64_t version = 0;
  SourceFile file;         ///< Its text is the editor's, with a byte order mark if the editor sent one.
  std::uint32_t mark = 0;  ///< The length of that mark in bytes, which the compiler's offsets leave out.

  void replace(std::optional<Range> range, const std::string& text);
  /// The compiler's offset for a position.
  [[nodiscard]] std::uint32_t offsetOf(Position position) const {
    return std::max(offsetAt(file, position), mark) - mark;
  }
};

/// The open documents over the files on disk, and what is known of them.
class Project final : public compiler::FileReader {
 public:
  using Shared = std::shared_ptr<const Snapshot>;

  Project() = default;
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;
  ~Project() override;

  [[nodiscard]] Result<std::string> read(const std::string& path) const override;
  [[nodiscard]] Result<std::vector<std::string>> expand(const std::string& path) const override;
  [[nodiscard]] std::string identity(const std::string& path) const override { return disk_.identity(path); }

  Document& open(const std::string& uri);
  void close(const std::string& uri);
  /// Null if it is not open.
  [[nodiscard]] Document* document(const std::string& uri) { return documentAt(identity(pathOfUri(uri))); }
  [[nodiscard]] Document* documentAt(const std::string& identity);
  [[nodiscard]] const std::map<std::string, Document>& documents() const { return documents_; }

  void addFolder(const std::string& uri);
  void removeFolder(const std::string& uri);
  /// Files may have come or gone.
  void forgetFiles() { files_.reset(); }
  /// The open documents, the `.saga` files beside them, and those below the editor's folders.
  [[nodiscard]] const std::vector<std::string>& files();

  /// Of one file and its imports.
  [[nodiscard]] Shared snapshot(const std::string& path) { return snapshot(std::vector{path}); }
  [[nodiscard]] Shared snapshot(const std::vector<std::string>& paths);
  /// This path, then every other file that may hold one of the words.
  [[nodiscard]] std::vector<std::string> filesMentioning(const std::string& path,
                                                         const std::vector<std::string>& words);

  /// A library is written to a read-only file, so that any editor can open it.
  [[nodiscard]] std::string uriOf(const Snapshot& snapshot, FileId file);
  [[nodiscard]] Range rangeOf(const Snapshot& snapshot, Span span);

 private:
  [[nodiscard]] std::string copyOfLibrary(const SourceFile& library);

  compiler::DiskReader disk_;
  std::map<std::string, Document> documents_;  ///< By identity.
  std::set<std::string> folders_;
  std::optional<std::vector<std::string>> files_;
  std::map<std::string, Shared> ofDocuments_;
  std::pair<std::vector<std::string>, Shared> latest_;  ///< Of anything but one open document.
  std::string libraryFolder_;
};

}  // namespace skald::lsp
