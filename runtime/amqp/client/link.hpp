#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "runtime/amqp/client/connection.hpp"

namespace skald::amqp {

/// A thread that keeps a connection to the broker.
class Link {
 public:
  /// Uses one connection until `isStopping`, or until it throws.
  using Session = std::function<void(Connection&)>;

  Link(boost::asio::io_context& context, Broker broker, std::string name, LinkListener listener);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  /// Lets the session end by itself, and cuts the connection if that takes long.
  ~Link();

  /// `afterLoss` runs on the link's thread, once the listener's news of each failure is on its way.
  void start(Session session, std::function<void()> afterLoss);
  /// From any thread: ends the present or the next `wait`.
  void wake() const;

  // For the session.
  [[nodiscard]] bool isStopping();
  /// Until the broker has sent something, `wake` is called, or a heartbeat may be due.
  void wait(const Connection& connection) const;
  /// Runs it on the context's thread, unless the link is gone by then.
  void post(std::function<void()> task);
  void report(LinkState state, std::string detail = {});

 private:
  void run(const Session& session, const std::function<void()>& afterLoss);
  void serve(const Session& session);
  void watch(int socket);

  boost::asio::io_context& context_;
  const Broker broker_;
  const std::string name_;
  const LinkListener listener_;
  const std::shared_ptr<const bool> alive_ = std::make_shared<bool>();
  const int wakeUps_;
  std::pair<LinkState, std::string> reported_{};

  std::mutex mutex_;  // of the three below
  bool stopping_ = false;
  bool ended_ = false;
  int socket_ = -1;
  std::condition_variable changed_;
  std::thread thread_;
};

}  // namespace skald::amqp
