#include "runtime/amqp/client/link.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include "runtime/core/require.hpp"

namespace skald::amqp {
namespace {

constexpr std::chrono::milliseconds firstReconnectPause{100};
constexpr std::chrono::milliseconds longestReconnectPause{2000};
constexpr std::chrono::seconds timeToCloseLink{2};
constexpr int millisecondsBetweenHeartbeatChecks = 250;

}  // namespace

Link::Link(boost::asio::io_context& context, Broker broker, std::string name, LinkListener listener)
    : context_{context},
      broker_{std::move(broker)},
      name_{std::move(name)},
      listener_{std::move(listener)},
      wakeUps_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
  require(wakeUps_ >= 0, "there is a file descriptor left at the start");
}

Link::~Link() {
  std::unique_lock lock{mutex_};
  stopping_ = true;
  changed_.notify_all();
  wake();
  const bool hasEnded = changed_.wait_for(lock, timeToCloseLink, [this] { return ended_; });
  if (!hasEnded && socket_ >= 0) ::shutdown(socket_, SHUT_RDWR);
  lock.unlock();
  if (thread_.joinable()) thread_.join();
  ::close(wakeUps_);
}

void Link::start(Session session, std::function<void()> afterLoss) {
  thread_ = std::thread{[this, session = std::move(session), afterLoss = std::move(afterLoss)] {
    run(session, afterLoss);
    const std::scoped_lock lock{mutex_};
    ended_ = true;
    changed_.notify_all();
  }};
}

void Link::run(const Session& session, const std::function<void()>& afterLoss) {
  for (auto pause = firstReconnectPause;; pause = std::min(2 * pause, longestReconnectPause)) {
    const auto began = std::chrono::steady_clock::now();
    try {
      return serve(session);
    } catch (const std::runtime_error& failure) {
      const bool wasSteady = reported_.first != LinkState::Down && std::chrono::steady_clock::now() - began > pause;
      if (wasSteady) pause = firstReconnectPause;
      report(LinkState::Down, failure.what());
      afterLoss();
    }
    std::unique_lock lock{mutex_};
    if (changed_.wait_for(lock, pause, [this] { return stopping_; })) return;
  }
}

void Link::serve(const Session& session) {
  Connection connection{broker_, name_};
  watch(connection.socket());
  const std::unique_ptr<Link, void (*)(Link*)> unwatch{this, [](Link* link) { link->watch(-1); }};
  session(connection);
  connection.close();
}

/// It keeps a descriptor of its own, as the library closes its one at any failure, and the number is then reused.
void Link::watch(int socket) {
  const std::scoped_lock lock{mutex_};
  if (socket_ >= 0) ::close(socket_);
  socket_ = socket < 0 ? -1 : ::fcntl(socket, F_DUPFD_CLOEXEC, 0);
}

void Link::wake() const { ::eventfd_write(wakeUps_, 1); }

bool Link::isStopping() {
  const std::scoped_lock lock{mutex_};
  return stopping_;
}

void Link::wait(const Connection& connection) const {
  std::array<pollfd, 2> watched{{{wakeUps_, POLLIN, 0}, {connection.socket(), POLLIN, 0}}};
  ::poll(watched.data(), watched.size(), millisecondsBetweenHeartbeatChecks);
  if (eventfd_t count = 0; watched[0].revents != 0) ::eventfd_read(wakeUps_, &count);
}

void Link::post(std::function<void()> task) {
  boost::asio::post(context_, [alive = std::weak_ptr{alive_}, task = std::move(task)] {
    if (!alive.expired()) task();
  });
}

void Link::report(LinkState state, std::string detail) {
  std::pair news{state, std::move(detail)};
  if (std::exchange(reported_, news) == news || !listener_) return;
  post([this, news] { listener_(news.first, news.second); });
}

}  // namespace skald::amqp
