#pragma once

// Coroutine handlers, and a host's operations for any Asio completion token.

#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <skald/host_base.hpp>

namespace skald {
namespace detail {

template <class Returned>
struct Serving<boost::asio::awaitable<Returned>> {
  template <class Command, class Handler>
  static CommandHandler adapt(std::shared_ptr<Handler> handler) {
    checkReply<Command, Returned>();
    const auto spawn = [handler = std::move(handler)](const std::shared_ptr<OpenCall>& open) {
      boost::asio::co_spawn(open->coroutineContext(), run<Command>(handler, open),
                            [open](const std::exception_ptr& cause) {
                              if (cause) open->fail(cause);
                            });
    };
    return {spawn, true};
  }

  /// Its frame keeps the handler, the command and the call alive, so the handler may take them by reference.
  template <class Command, class Handler>
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  static boost::asio::awaitable<void> run(std::shared_ptr<Handler> handler, std::shared_ptr<OpenCall> open) {
    auto command = decodeOrGiveUp<Command>(open->call);
    if constexpr (std::is_void_v<Returned>) {
      co_await invokeHandler(*handler, command, open->call);
      open->answer(encodeMessage(Done{}));
    } else {
      const Returned reply = co_await invokeHandler(*handler, command, open->call);
      open->answer(encodeMessage(reply));
    }
  }
};

/// A default argument that is no temporary: g++ 12 destroys an aggregate temporary twice inside `co_await`.
inline const SendOptions noOptions;

/// `begin` takes a callback. The token's handler gets its result on the handler's own executor.
template <class T, class Token, class Begin>
auto initiate(Token& token, Begin begin) {
  auto initiation = [begin = std::move(begin)](auto handler) mutable {
    auto work = boost::asio::make_work_guard(boost::asio::get_associated_executor(handler));
    begin([work, shared = std::make_shared<decltype(handler)>(std::move(handler))](Result<T> result) {
      boost::asio::post(work.get_executor(),
                        [shared, result = std::move(result)]() mutable { std::move (*shared)(std::move(result)); });
    });
  };
  return boost::asio::async_initiate<Token, void(Result<T>)>(std::move(initiation), token);
}

}  // namespace detail

template <IsPublishable Event, class Token = boost::asio::use_awaitable_t<>>
auto asyncPublish(HostBase& host, const Event& event, const SendOptions& options = detail::noOptions,
                  Token token = {}) {
  return detail::initiate<Accepted>(token, [=, &host](auto done) { host.publish(event, options, std::move(done)); });
}

template <IsCommand Command, class Token = boost::asio::use_awaitable_t<>>
auto asyncCall(HostBase& host, const Command& command, const SendOptions& options = detail::noOptions,
               Token token = {}) {
  return detail::initiate<ReplyOf<Command>>(token,
                                            [=, &host](auto done) { host.call(command, options, std::move(done)); });
}

#if !defined(__clang__) && __GNUC__ < 13
// These would crash inside `co_await`, so put the message and the options in variables first.
template <class Sent, class... Options>
  requires(sizeof...(Options) <= 1 && !(std::is_reference_v<Sent> && ... && std::is_reference_v<Options>))
void asyncPublish(HostBase& host, Sent&& temporary, Options&&... options) = delete;
template <class Sent, class... Options>
  requires(sizeof...(Options) <= 1 && !(std::is_reference_v<Sent> && ... && std::is_reference_v<Options>))
void asyncCall(HostBase& host, Sent&& temporary, Options&&... options) = delete;
#endif

template <class Saga, class Token = boost::asio::use_awaitable_t<>>
auto asyncGet(const Instances<Saga>& instances, const typename Instances<Saga>::Key& key, Token token = {}) {
  return detail::initiate<Snapshot<Saga>>(token, [=](auto done) { instances.get(key, std::move(done)); });
}

template <class Saga, class Token = boost::asio::use_awaitable_t<>>
auto asyncWait(const Instances<Saga>& instances, const typename Instances<Saga>::Key& key,
               Duration timeout = defaultTimeout, Token token = {}) {
  return detail::initiate<Snapshot<Saga>>(token, [=](auto done) { instances.wait(key, timeout, std::move(done)); });
}

}  // namespace skald
