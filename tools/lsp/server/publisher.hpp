#pragma once

#include <deque>

#include "tools/lsp/project/project.hpp"

namespace skald::lsp {

/// Keeps the editor's diagnostics current for the open files, what they import and what imports them. It checks one
/// file at a time, so that a request never waits for more than that.
class Publisher {
 public:
  explicit Publisher(Project& project) : project_{project} {}

  /// Starts again, with this file if it is open.
  void restart(const std::string& path = {});
  [[nodiscard]] bool isDone() const { return queue_.empty() && hasRelated_; }
  void step();

 private:
  struct Published {
    std::string uri;
    std::string params;
  };

  void enqueue(const std::string& path);
  void enqueueRelated();
  void publish(const std::string& path);

  Project& project_;
  std::deque<std::string> queue_;
  std::set<std::string> watched_;  ///< By identity, like `published_`.
  bool hasRelated_ = true;
  std::map<std::string, Published> published_;
};

}  // namespace skald::lsp
