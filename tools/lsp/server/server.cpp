#include "tools/lsp/server/server.hpp"

#include <fmt/format.h>

#include "tools/lsp/server/channel.hpp"
#include "tools/lsp/server/publisher.hpp"
#include "tools/lsp/server/requests.hpp"

namespace skald::lsp {
namespace {

/// Requests that a keystroke causes come within this time, and should not wait behind its diagnostics.
constexpr std::chrono::milliseconds pauseBeforeChecking{20};

enum class ErrorCode : int {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  NotInitialized = -32002,
  RequestFailed = -32803,
};

/// `id` is null for a notification, whose failure can only be logged.
void fail(const Json& id, ErrorCode code, const std::string& message) {
  constexpr int errorLevel = 1;
  if (id.is_null() && code != ErrorCode::ParseError && code != ErrorCode::InvalidRequest) {
    return notify("window/logMessage", {{"type", errorLevel}, {"message", message}});
  }
  sendMessage({{"id", id}, {"error", {{"code", static_cast<int>(code)}, {"message", message}}}});
}

/// Whether the value at a JSON pointer is there and true.
bool isSet(const Json& object, const char* path) {
  const Json::json_pointer pointer{path};
  return object.contains(pointer) && object.at(pointer) == true;
}

class Server {
 public:
  explicit Server(std::string_view version) : version_{version} {}

  bool run() {
    while (!exits_) {
      for (auto pause = pauseBeforeChecking; !publisher_.isDone() && !channel_.hasInput(pause); pause = {}) {
        guarded(nullptr, [&] { publisher_.step(); });
      }
      std::optional<std::string> body = channel_.receive();
      if (!body) break;
      replaceLoneSurrogates(*body);
      take(Json::parse(*body, nullptr, false));
    }
    return isShutDown_;
  }

 private:
  template <class Work>
  static void guarded(const Json& id, const Work& work) {
    try {
      work();
    } catch (const Refused& refusal) {
      fail(id, ErrorCode::RequestFailed, refusal.problem.message);
    } catch (const Json::exception& error) {
      fail(id, ErrorCode::InvalidParams, error.what());
    } catch (const std::exception& error) {
      fail(id, ErrorCode::InternalError, error.what());
    }
  }

  void take(Json message) {
    if (message.is_discarded()) return fail(nullptr, ErrorCode::ParseError, "the message is not JSON");
    if (!message.is_object() || message["id"].is_structured()) {
      return fail(nullptr, ErrorCode::InvalidRequest, "a message is an object whose id is a number or a string");
    }
    const Json& id = message["id"];
    if (message.contains("result") || message.contains("error")) return;
    if (!message["method"].is_string()) return fail(id, ErrorCode::InvalidRequest, "the message has no method");
    const std::string method = message["method"];
    const Json& params = message["params"];
    guarded(id, [&] { id.is_null() ? heed(method, params) : answer(id, method, params); });
  }

  void answer(const Json& id, const std::string& method, const Json& params) {
    const auto reply = [&](Json result) { sendMessage({{"id", id}, {"result", std::move(result)}}); };
    if (isShutDown_) return fail(id, ErrorCode::InvalidRequest, "the server is shut down");
    if (method == "initialize") return reply(initialize(params));
    if (!isInitialized_) return fail(id, ErrorCode::NotInitialized, "the first request must be `initialize`");
    if (method == "shutdown") {
      isShutDown_ = true;
      return reply(nullptr);
    }
    const Answerer answerer = answererOf(method);
    if (answerer == nullptr) return fail(id, ErrorCode::MethodNotFound, fmt::format("there is no `{}`", method));
    reply(answerer(session_, params));
  }

  Json initialize(const Json& params) {
    session_.takesSnippets = isSet(params, "/capabilities/textDocument/completion/completionItem/snippetSupport");
    session_.nestsSymbols =
        isSet(params, "/capabilities/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport");
    canWatch_ = isSet(params, "/capabilities/workspace/didChangeWatchedFiles/dynamicRegistration");
    if (params.contains("workspaceFolders") && params["workspaceFolders"].is_array()) {
      for (const Json& folder : params["workspaceFolders"]) session_.project.addFolder(folder.at("uri"));
    } else if (params.contains("rootUri") && params["rootUri"].is_string()) {
      session_.project.addFolder(params["rootUri"]);
    }
    isInitialized_ = true;
    return {{"capabilities", capabilities()}, {"serverInfo", {{"name", "skald"}, {"version", version_}}}};
  }

  void heed(const std::string& method, const Json& params) {
    Project& project = session_.project;
    exits_ = method == "exit";
    if (!isInitialized_ || isShutDown_) return;
    if (method == "initialized" && canWatch_) {
      watchFiles();
    } else if (method == "textDocument/didOpen" || method == "textDocument/didChange") {
      edit(params, method.ends_with("didOpen"));
    } else if (method == "textDocument/didClose") {
      project.close(params.at("textDocument").at("uri"));
      publisher_.restart();
    } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      project.forgetFiles();
      publisher_.restart();
    } else if (method == "workspace/didChangeWorkspaceFolders") {
      for (const Json& folder : params.at("event").at("removed")) project.removeFolder(folder.at("uri"));
      for (const Json& folder : params.at("event").at("added")) project.addFolder(folder.at("uri"));
      publisher_.restart();
    }
  }

  static void watchFiles() {
    sendMessage(Json::parse(R"({"id": "watch", "method": "client/registerCapability", "params": {"registrations": [
      {"id": "watch", "method": "workspace/didChangeWatchedFiles",
       "registerOptions": {"watchers": [{"globPattern": "**/*.saga"}]}}]}})"));
  }

  void edit(const Json& params, bool opens) {
    const Json& named = params.at("textDocument");
    Document* document = opens ? &session_.project.open(named.at("uri")) : session_.project.document(named.at("uri"));
    if (document == nullptr) throw Refused{{"not_open", "a document was changed before it was opened"}};
    publisher_.restart(document->file.path());
    document->version = named.at("version");
    if (opens) return document->replace({}, named.at("text"));
    for (const Json& change : params.at("contentChanges")) {
      const bool isPartial = change.contains("range") && !change["range"].is_null();
      document->replace(isPartial ? std::optional{change["range"].get<Range>()} : std::nullopt, change.at("text"));
    }
  }

  std::string_view version_;
  Channel channel_;
  Session session_;
  Publisher publisher_{session_.project};
  bool isInitialized_ = false;
  bool isShutDown_ = false;
  bool exits_ = false;
  bool canWatch_ = false;
};

}  // namespace

bool serve(std::string_view version) { return Server{version}.run(); }

}  // namespace skald::lsp
