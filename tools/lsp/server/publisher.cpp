#include "tools/lsp/server/publisher.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "tools/lsp/server/wire.hpp"

namespace skald::lsp {
namespace {

/// An error elsewhere keeps this file from compiling too, so its import says so.
std::optional<compiler::Diagnostic> errorBehind(const Snapshot& snapshot, const compiler::ast::Import& import) {
  const std::optional<FileId> target = snapshot.targetOf(import);
  if (!target || *target == snapshot.root()) return std::nullopt;
  for (const compiler::Diagnostic& error : snapshot.diagnostics()) {
    const bool isBehind = error.span.file == *target || snapshot.sees(*target, error.span.file);
    if (!isBehind || error.severity() != compiler::Severity::Error) continue;
    return compiler::Diagnostic{.code = error.code,
                                .span = import.path.span,
                                .message = fmt::format("`{}` has an error: {}", import.path.text, error.message),
                                .labels = {{error.span, "it is here"}}};
  }
  return std::nullopt;
}

}  // namespace

void Publisher::restart(const std::string& path) {
  queue_.clear();
  watched_.clear();
  hasRelated_ = false;
  if (!path.empty() && project_.documentAt(project_.identity(path)) != nullptr) enqueue(path);
  for (const auto& [identity, document] : project_.documents()) enqueue(document.file.path());
}

void Publisher::enqueue(const std::string& path) {
  if (watched_.insert(project_.identity(path)).second) queue_.push_back(path);
}

void Publisher::step() {
  if (queue_.empty()) return enqueueRelated();
  const std::string path = std::move(queue_.front());
  queue_.pop_front();
  publish(path);
}

void Publisher::enqueueRelated() {
  hasRelated_ = true;
  std::set<std::string> names;
  for (const auto& [identity, document] : project_.documents()) {
    names.insert(std::filesystem::path{document.file.path()}.filename());
  }
  // A file that imports another holds its name, and checking one that merely does so is harmless.
  for (std::vector<std::string> fresh{names.begin(), names.end()}; !fresh.empty();) {
    for (const std::string& path : project_.filesMentioning({}, std::exchange(fresh, {}))) {
      if (path.empty()) continue;
      enqueue(path);
      const auto [name, isNew] = names.insert(std::filesystem::path{path}.filename());
      if (isNew) fresh.push_back(*name);
    }
  }
  for (const auto& [identity, document] : project_.documents()) {
    const Project::Shared snapshot = project_.snapshot(document.file.path());
    for (const FileId file : snapshot->visibleFrom(snapshot->root())) {
      if (!snapshot->isLibrary(file)) enqueue(snapshot->source(file).path());
    }
  }
  std::erase_if(published_, [&](const auto& entry) {
    if (watched_.contains(entry.first)) return false;
    notify("textDocument/publishDiagnostics", {{"uri", entry.second.uri}, {"diagnostics", Json::array()}});
    return true;
  });
}

void Publisher::publish(const std::string& path) {
  const Project::Shared snapshot = project_.snapshot(path);
  const Places places{project_, *snapshot};
  Json diagnostics = Json::array();
  if (const compiler::semantic::Unit* unit = snapshot->unitOf(snapshot->root())) {
    for (const compiler::ast::Import& import : unit->syntax.imports) {
      if (const auto error = errorBehind(*snapshot, import)) diagnostics.push_back(places.diagnostic(*error));
    }
  }
  for (const compiler::Diagnostic& diagnostic : snapshot->diagnostics()) {
    if (diagnostic.span.file == snapshot->root()) diagnostics.push_back(places.diagnostic(diagnostic));
  }
  const std::string identity = project_.identity(path);
  const Document* open = project_.documentAt(identity);
  const std::string uri = open != nullptr ? open->uri : uriOfPath(path);
  Json params{{"uri", uri}, {"diagnostics", std::move(diagnostics)}};
  if (open != nullptr) params["version"] = open->version;
  std::string text = params.dump(-1, ' ', false, Json::error_handler_t::replace);
  Published& last = published_[identity];
  if (text == last.params) return;
  last = {uri, std::move(text)};
  notify("textDocument/publishDiagnostics", std::move(params));
}

}  // namespace skald::lsp
