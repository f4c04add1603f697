#include "tests/server/test_server.hpp"

#include <thread>

namespace skald::testing {

std::string Answer::problem() const {
  INFO(body);
  CHECK(headers.at("content-type") == "application/problem+json");
  CHECK(json.at("status") == status);
  return std::to_string(status) + " " + json.value("code", "");
}

void TestServer::start() {
  process_.emplace(std::vector<std::string>{"run", sagas, "--data", file("data"), "--listen", "127.0.0.1:0"},
                   file("server.log"));
  const std::string line = process_->readLine();
  REQUIRE_MESSAGE(line.starts_with("Listening on http://127.0.0.1:"), line, process_->errors());
  url_ = line.substr(line.rfind(' ') + 1);
  client_.emplace(url_);
}

int TestServer::stop(int signal) {
  process_->signal(signal);
  return process_->wait();
}

Process TestServer::launch(const std::filesystem::path& programs, const std::filesystem::path& data,
                           const std::string& listen) {
  return {{"run", programs, "--data", data, "--listen", listen}, file(std::to_string(++launches_) + ".log")};
}

Answer TestServer::send(const client::Request& request) {
  Answer answer{client_->send(request).value()};
  if (has(answer.headers["content-type"], "json") && request.method != "HEAD") answer.json = Json::parse(answer.body);
  return answer;
}

Json TestServer::take(const std::string& service) {
  return work({{"services", {service}}, {"max", 1}, {"wait", "1m"}}).json.at("work").at(0);
}

Json TestServer::collect(const std::string& target, const std::string& field) {
  Json values = Json::array();
  for (Json next = ""; !next.is_null();) {
    const Json page = get(target + "&after=" + client::escape(next.get<std::string>())).json;
    REQUIRE_MESSAGE(page.contains("items"), page.dump());
    if (page.at("items").empty()) break;
    for (const Json& item : page.at("items")) values.push_back(field.empty() ? item : item.at(field));
    next = page.at("next");
  }
  return values;
}

Json orderPlaced(const std::string& key, const std::string& pause) {
  return {
      {"type", "OrderPlaced"}, {"id", "place " + key}, {"data", {{"orderId", key}, {"total", 5}, {"pause", pause}}}};
}

Json aboutOrder(const std::string& type, const std::string& key) {
  return {{"type", type}, {"data", {{"orderId", key}}}};
}

Json openTicket(int number, const std::string& customer) {
  return {{"type", "OpenTicket"}, {"data", {{"number", number}, {"customer", customer}, {"details", 1}}}};
}

bool eventually(const std::function<bool()>& holds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::minutes{1};
  while (!holds()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  return true;
}

}  // namespace skald::testing
