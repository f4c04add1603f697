#include "runtime/server/rabbitmq/bus.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

namespace skald::server {

Bus::Bus(boost::asio::io_context& ioContext, EngineHost& engineHost, BusSettings busSettings, LinkListener onState)
    : context{ioContext},
      host{engineHost},
      settings{std::move(busSettings)},
      station{Station::ofThisProcess(settings.rabbitMq.broker, settings.rabbitMq.inbox)} {
  auto listener = [this, onState = std::move(onState)](LinkState state, const std::string& detail) {
    state_ = state;
    onState(state, detail);
  };
  publisher_ = AmqpPublisher::open(context, settings.rabbitMq.broker, std::move(listener)).value();
}

const Directory& Bus::directory() {
  const auto& catalog = host.engine().catalog();
  if (!directory_ || directory_->catalog() != catalog) directory_.emplace(catalog, settings);
  return *directory_;
}

void Bus::noteInbox() {
  hasInbox_ = true;
  for (const auto& task : std::exchange(untilInbox_, {})) task();
}

void Bus::publish(Publication publication, std::uint16_t onLane, std::function<void(const Confirmation&)> done) {
  if (!hasInbox_) return untilInbox_.push_back([=, this] { publish(publication, onLane, done); });
  publication.lane = onLane;
  publisher_->publish(std::move(publication), [this, done = std::move(done)](const Confirmation& outcome) {
    ++(outcome.kind == Confirmation::Kind::Confirmed ? counters().confirmed : counters().unconfirmed);
    done(outcome);
  });
}

void Bus::forward(const Publication& publication, std::function<void()> done) {
  publish(publication, lane::forwarding, [this, publication, done = std::move(done)](const Confirmation& outcome) {
    if (outcome.kind == Confirmation::Kind::Confirmed) return done();
    if (outcome.kind == Confirmation::Kind::Lost) return forward(publication, done);
    log().writeSome(LogLevel::Error, "cannot forward a message",
                    {{"queue", publication.message.routingKey}, {"detail", outcome.detail}});
    after(pauseAfterRefusal, [this, publication, done] { forward(publication, done); });
  });
}

void Bus::notify(const Publication& publication, std::function<void()> done) {
  publish(publication, lane::notices, [this, publication, done = std::move(done)](const Confirmation& outcome) {
    if (outcome.kind == Confirmation::Kind::Lost) return notify(publication, done);
    if (outcome.kind != Confirmation::Kind::Confirmed) {
      log().writeSome(LogLevel::Warning, "cannot tell a sender", {{"detail", outcome.detail}});
    }
    done();
  });
}

void Bus::after(Duration delay, std::function<void()> task) {
  const auto timer = std::make_shared<boost::asio::steady_timer>(context, delay);
  timer->async_wait([timer, task = std::move(task)](boost::system::error_code /*never cancelled*/) { task(); });
}

}  // namespace skald::server
