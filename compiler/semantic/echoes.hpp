#pragma once

#include <map>
#include <set>
#include <string_view>

#include "compiler/semantic/check.hpp"

namespace skald::compiler::semantic {

/// In a file that has lost lines to syntax errors, tells the errors that the loss may have caused from the others.
class Echoes {
 public:
  explicit Echoes(const Sources& sources) : sources_{sources} {}

  /// Units come in the order in which they are checked.
  void enter(const Unit& unit);
  [[nodiscard]] bool mayBeEcho(const Diagnostic& error) const;

 private:
  /// Of a file and all that it imports.
  struct Loss {
    bool lacksImport = false;
    std::set<FileId> files;
  };

  [[nodiscard]] bool isLost(std::string_view word) const;

  const Sources& sources_;
  const Unit* unit_ = nullptr;
  std::map<FileId, Loss> losses_;
  std::map<FileId, std::set<std::string_view>> lostWords_;
  std::vector<Span> lostLines_;
};

}  // namespace skald::compiler::semantic
