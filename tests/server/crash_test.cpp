#include <atomic>
#include <csignal>
#include <mutex>
#include <set>
#include <thread>

#include "tests/server/test_server.hpp"
#include "tests/support/seeds.hpp"

namespace skald::testing {
namespace {

constexpr int notesPerOrder = 2;

bool isDeclined(const std::string& key) { return key.back() % 3 == 0; }

/// Senders and workers that, like real ones, repeat a request until it is answered and never after.
class Load {
 public:
  Load() {
    for (int sender = 0; sender < 4; ++sender) senders_.emplace_back([this, sender] { placeOrders(sender); });
    for (int worker = 0; worker < 2; ++worker) workers_.emplace_back([this] { work(); });
  }
  ~Load() {
    sending_ = false;
    running_ = false;
  }

  /// Empty while there is no server.
  void aimAt(const std::string& url) {
    const std::lock_guard lock{mutex_};
    url_ = url;
  }
  void finishSending() {
    sending_ = false;
    senders_.clear();
  }
  void finishWorking() {
    running_ = false;
    workers_.clear();
  }

  // To be read once the threads that write them have finished.
  std::vector<std::string> orders;
  std::map<std::string, std::map<std::string, std::set<std::string>>> commandIds;  // by order and type
  std::vector<std::string> surprises;
  std::atomic<int> unanswered = 0;

 private:
  Json post(const std::string& target, const Json& body) {
    for (; running_; std::this_thread::sleep_for(std::chrono::milliseconds{5})) {
      std::unique_lock lock{mutex_};
      if (url_.empty()) continue;
      client::HttpClient http{url_};
      lock.unlock();
      const Result<client::Response> response = http.post(target, body.dump());
      if (!response) {
        ++unanswered;
        continue;
      }
      lock.lock();
      if (response->status != 200 || has(response->body, R"("rejected")")) surprises.push_back(response->body);
      return Json::parse(response->body);
    }
    return Json::object();
  }

  void placeOrders(int sender) {
    for (int number = 0; sending_; ++number) {
      const std::string key = std::to_string(sender) + "-" + std::to_string(number);
      std::vector messages{orderPlaced(key, std::to_string(number % 4 * 200) + "ms")};
      for (int note = 0; note < notesPerOrder; ++note) {
        messages.push_back(aboutOrder("NoteAdded", key));
        messages.back()["id"] = "note " + std::to_string(note);
      }
      if (number % 2 == 0) messages = {Json(messages)};
      for (const Json& message : messages) post("/v1/messages", message);
      std::this_thread::sleep_for(std::chrono::milliseconds{10});
      const std::lock_guard lock{mutex_};
      orders.push_back(key);
    }
  }

  void work() {
    for (Json results = Json::array(); running_;) {
      const Json answer = post(
          "/v1/work", {{"services", {"inventory", "payments"}}, {"max", 50}, {"wait", "200ms"}, {"results", results}});
      results.clear();
      for (const Json& command : answer.value("work", Json::array())) results.push_back(perform(command));
    }
  }

  Json perform(const Json& command) {
    const std::string key = command.at("key");
    const std::lock_guard lock{mutex_};
    commandIds[key][command.at("type")].insert(command.at("id").get<std::string>());
    Json result{{"id", command.at("id")}};
    if (command.at("type") != "ChargePayment") return result;
    result["type"] = isDeclined(key) ? "PaymentDeclined" : "PaymentCharged";
    result["data"] = {{"reason", "no funds"}, {"paymentId", "p"}};
    return result;
  }

  std::mutex mutex_;
  std::string url_;
  std::atomic<bool> sending_ = true;
  std::atomic<bool> running_ = true;
  std::vector<std::jthread> senders_;
  std::vector<std::jthread> workers_;
};

void checkHistory(const Json& records, const Json& order) {
  int revision = 0;
  int timeouts = 0;
  Json state;
  for (const Json& record : records) {
    if (record.at("outcome") != "applied") continue;
    CHECK(record.at("revision") == ++revision);
    CHECK(record.at("from") == state);
    state = record.at("to");
    if (record.at("from") == "Pausing" && state == "Charging") ++timeouts;
  }
  CHECK(order.at("revision") == revision);
  CHECK(order.at("state") == state);
  CHECK(timeouts == 1);
}

void checkOrder(TestServer& server, Load& load, const std::string& key) {
  const Json order = server.order(key);
  const Json history = server.collect(TestServer::orderPath(key) + "/history?", "");
  INFO(order.dump(), history.dump());
  REQUIRE(order.at("state") == (isDeclined(key) ? "Cancelled" : "Completed"));
  REQUIRE(order.at("data").at("notes") == notesPerOrder);
  REQUIRE(load.commandIds[key].size() == (isDeclined(key) ? 3 : 2));
  for (const auto& entry : load.commandIds[key]) REQUIRE(entry.second.size() == 1);
  checkHistory(history, order);
}

int killsToMake() {
  const char* chosen = std::getenv("SKALD_KILLS");
  return chosen != nullptr ? std::stoi(chosen) : 40;
}

}  // namespace

TEST_CASE("SIGKILL at any moment under load loses and repeats nothing") {
  forSeeds(1, [](std::mt19937_64& random) {
    TestServer server;
    Load load;
    for (int kills = killsToMake(); kills > 0; --kills) {
      load.aimAt(server.url());
      std::this_thread::sleep_for(std::chrono::microseconds{random() % 500'000});
      load.aimAt("");
      REQUIRE(server.stop(SIGKILL) == 128 + SIGKILL);
      if (random() % 4 == 0) {
        const Process killedWhileRecovering = server.launch(TestServer::sagas, server.file("data"), "127.0.0.1:0");
        std::this_thread::sleep_for(std::chrono::microseconds{random() % 100'000});
      }
      server.start();
    }
    load.aimAt(server.url());
    load.finishSending();
    const auto isAny = [&](const std::string& status) {
      return !server.get("/v1/sagas/Order/instances?limit=1&status=" + status).json.at("items").empty();
    };
    CHECK(eventually([&] { return !isAny("running") && !isAny("compensating"); }));
    load.finishWorking();

    MESSAGE(load.orders.size(), " orders; the kills cut off ", load.unanswered.load(), " requests");
    REQUIRE(load.unanswered > 0);
    REQUIRE_MESSAGE(load.surprises.empty(), Json(load.surprises).dump());
    for (const std::string& key : load.orders) checkOrder(server, load, key);
    const auto ended = server.collect("/v1/events?limit=1000", "key").get<std::multiset<std::string>>();
    CHECK(ended == std::multiset<std::string>(load.orders.begin(), load.orders.end()));
    CHECK(server.get("/v1/dead-letters").json.at("items").empty());
  });
}

}  // namespace skald::testing
