#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>

#include "tests/server/process.hpp"
#include "tests/server/raw_client.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tools/client/http_client.hpp"

namespace skald::testing {

using Json = nlohmann::json;

struct Answer : client::Response {
  Json json;  // null if the body is not JSON

  /// As in `422 invalid_data`, after checking that it is a problem document.
  [[nodiscard]] std::string problem() const;
  [[nodiscard]] std::string detail() const { return json.value("detail", ""); }
};

/// `skald run` with the sagas beside these tests, on a folder and a port of its own.
class TestServer {
 public:
  TestServer() { start(); }

  void start();
  /// The exit status.
  int stop(int signal);
  /// Another `skald run`, which is expected to fail.
  [[nodiscard]] Process launch(const std::filesystem::path& sagas, const std::filesystem::path& data,
                               const std::string& listen);

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] Process& process() { return *process_; }
  [[nodiscard]] std::filesystem::path file(const std::string& name) const { return folder_.path() / name; }

  Answer send(const client::Request& request);
  Answer get(const std::string& target) { return send({.target = target}); }
  Answer post(const std::string& target, const std::string& body, const client::Headers& headers = {}) {
    return send({.method = "POST", .target = target, .body = body, .headers = headers});
  }
  Answer submit(const Json& message, const std::string& query = "") {
    return post("/v1/messages" + query, message.dump());
  }
  Answer work(const Json& request) { return post("/v1/work", request.dump()); }
  /// Waits for one command of the service.
  Json take(const std::string& service);
  /// The outcome of one result.
  Json handIn(const Json& result) { return work({{"results", Json::array({result})}}).json.at("results").at(0); }
  Json order(const std::string& key) { return get(orderPath(key)).json; }
  /// One field of every item of a list, through all its pages. `target` has a query.
  Json collect(const std::string& target, const std::string& field);

  [[nodiscard]] static std::string orderPath(const std::string& key) {
    return "/v1/sagas/Order/instances/" + client::escape(key);
  }

  static inline const std::filesystem::path sagas = SKALD_SOURCE_DIR "/tests/server/sagas";

 private:
  TemporaryFolder folder_;
  int launches_ = 0;
  std::optional<Process> process_;
  std::string url_;
  std::optional<client::HttpClient> client_;
};

[[nodiscard]] Json orderPlaced(const std::string& key, const std::string& pause = "0s");
[[nodiscard]] Json aboutOrder(const std::string& type, const std::string& key);
[[nodiscard]] Json openTicket(int number, const std::string& customer);

/// Whether it comes to hold within a minute.
[[nodiscard]] bool eventually(const std::function<bool()>& holds);

}  // namespace skald::testing
