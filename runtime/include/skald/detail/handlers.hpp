#pragma once

// Between typed handlers and the untyped host. It is no part of the API.

#include <skald/detail/runtime.hpp>
#include <type_traits>

namespace skald::detail {

inline Result<JsonMessage> encodeMessage(const JsonMessage& reply) { return reply; }
inline Result<JsonMessage> encodeMessage(Done /*reply*/) { return JsonMessage{}; }
template <IsMessage Reply>
Result<JsonMessage> encodeMessage(const Reply& reply) {
  return toJson(reply);
}
template <class... Replies>
Result<JsonMessage> encodeMessage(const std::variant<Replies...>& reply) {
  return std::visit([](const auto& one) { return encodeMessage(one); }, reply);
}

template <class Reply, std::size_t index = 0>
Result<Reply> decodeReply(const JsonMessage& reply) {
  if constexpr (index == std::variant_size_v<Reply>) {
    return Problem{"invalid_answer", "the saga gave a reply that the command does not declare: " + reply.type};
  } else if constexpr (std::is_same_v<std::variant_alternative_t<index, Reply>, Done>) {
    return reply.type.empty() ? Result<Reply>{Done{}} : decodeReply<Reply, index + 1>(reply);
  } else {
    using One = std::variant_alternative_t<index, Reply>;
    if (reply.type != MessageTraits<One>::wireName) return decodeReply<Reply, index + 1>(reply);
    return converted(fromJson<One>(reply.data), [](One one) { return Result<Reply>{std::move(one)}; });
  }
}

/// Data that does not fit now never will.
template <IsMessage T>
T decodeOrGiveUp(const Envelope& envelope) {
  Result<T> message = fromJson<T>(envelope.data());
  if (!message) throw Permanent{message.problem().message};
  return std::move(*message);
}

/// A handler may leave out the second parameter.
template <class Handler, class T, class Extra>
auto invokeHandler(Handler& handler, T& message, Extra& extra) {
  if constexpr (std::is_invocable_v<Handler&, T&, Extra&>) {
    return handler(message, extra);
  } else {
    return handler(message);
  }
}

/// Only a declared reply will do, or for a command with no `returns`, nothing.
template <class Command, class Returned>
constexpr void checkReply() {
  static_assert(std::is_convertible_v<std::conditional_t<std::is_void_v<Returned>, Done, Returned>, ReplyOf<Command>>,
                "the handler must return one of the command's replies; a coroutine needs <skald/asio.hpp>");
}

/// How to serve with a handler that returns a `Returned`. <skald/asio.hpp> adds the way for coroutines.
template <class Returned>
struct Serving {
  template <class Command, class Handler>
  static CommandHandler adapt(std::shared_ptr<Handler> handler) {
    checkReply<Command, Returned>();
    return {[handler = std::move(handler)](const std::shared_ptr<OpenCall>& open) {
      auto command = decodeOrGiveUp<Command>(open->call);
      if constexpr (std::is_void_v<Returned>) {
        invokeHandler(*handler, command, open->call);
        open->answer(JsonMessage{});
      } else {
        open->answer(encodeMessage(invokeHandler(*handler, command, open->call)));
      }
    }};
  }
};

template <class Command, class Handler>
CommandHandler commandHandler(const std::shared_ptr<Handler>& handler) {
  using Returned = decltype(invokeHandler(*handler, std::declval<Command&>(), std::declval<Call&>()));
  return Serving<Returned>::template adapt<Command>(handler);
}

}  // namespace skald::detail
