#include "tools/lsp/server/wire.hpp"

#include "tools/lsp/server/channel.hpp"

namespace skald::lsp {

Json Places::location(Span span) const { return {{"uri", project.uriOf(snapshot, span.file)}, {"range", range(span)}}; }

Json Places::textEdit(const Edit& edit) const { return {{"range", range(edit.span)}, {"newText", edit.replacement}}; }

Json Places::workspaceEdit(const std::vector<Edit>& edits) const {
  Json changes = Json::object();
  for (const Edit& edit : edits) changes[project.uriOf(snapshot, edit.span.file)].push_back(textEdit(edit));
  return {{"changes", std::move(changes)}};
}

Json Places::diagnostic(const compiler::Diagnostic& diagnostic) const {
  constexpr int unnecessary = 1;
  Json related = Json::array();
  for (const auto* labels : {&diagnostic.labels, &diagnostic.path}) {
    for (const compiler::Label& label : *labels) {
      related.push_back({{"location", location(label.span)}, {"message", label.message}});
    }
  }
  Json object{{"range", range(diagnostic.span)},
              {"severity", diagnostic.severity() == compiler::Severity::Error ? 1 : 2},
              {"code", compiler::infoOf(diagnostic.code).id},
              {"source", "skald"},
              {"message", diagnostic.message + (diagnostic.help.empty() ? "" : "\nhelp: " + diagnostic.help)},
              {"relatedInformation", std::move(related)}};
  if (diagnostic.code == compiler::Code::DeadStatement) object["tags"] = Json::array({unnecessary});
  return object;
}

void sendMessage(Json message) {
  message["jsonrpc"] = "2.0";
  Channel::send(message.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void notify(const std::string& method, Json params) {
  sendMessage({{"method", method}, {"params", std::move(params)}});
}

}  // namespace skald::lsp
