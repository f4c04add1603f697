#include "runtime/server/access/caller.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/config/token.hpp"
#include "runtime/engine/catalog.hpp"

namespace skald::server {

std::string_view nameOf(Role role) {
  constexpr std::array names{"operate", "read", "send", "work", "send` or `work", "anyone", "inspect", "any token"};
  return names.at(static_cast<std::size_t>(role));
}

Caller::Caller(const TokenConfig& token)
    : actor{token.name},
      operates_{token.operates},
      reads_{token.reads},
      inspects_{token.inspects},
      sends_{token.sends},
      works_{token.works} {
  if (operates_ || (sends_ && works_ && !token.services)) return;
  authority =
      std::make_shared<const Authority>(Authority{sends_, works_ ? token.services : std::vector<std::string>{}});
}

bool Caller::has(Role role) const {
  switch (role) {
    case Role::Read: return operates_ || reads_ || inspects_;
    case Role::Inspect: return operates_ || inspects_;
    case Role::Send: return operates_ || sends_;
    case Role::Work: return operates_ || works_;
    case Role::SendOrWork: return operates_ || sends_ || works_;
    case Role::AnyToken:
    case Role::Anyone: return true;
    case Role::Operate: break;
  }
  return operates_;
}

std::optional<Problem> Caller::objectionTo(Role needed) const {
  if (has(needed)) return std::nullopt;
  return Problem{"forbidden",
                 fmt::format("this needs the role `{}`, which the token of `{}` lacks", nameOf(needed), actor)};
}

std::optional<Problem> Caller::objectionToServing(std::string_view service) const {
  if (!authority || authority->serves(service)) return std::nullopt;
  return Problem{"forbidden", fmt::format("the token of `{}` does not work for the service `{}`", actor, service)};
}

std::optional<Problem> Caller::objectionToSending(const Message& message, const Catalog& catalog) const {
  if (!message.replyTo.empty()) return objectionTo(Role::Work);
  const Catalog::Topic* topic = catalog.topic(message.type);
  if (topic == nullptr || topic->answersFor.empty()) return objectionTo(Role::Send);
  if (sends_ && topic->kind != MessageKind::Reply) return std::nullopt;
  const auto isServed = [&](const std::string& service) { return authority->serves(service); };
  return std::ranges::any_of(topic->answersFor, isServed) ? std::nullopt
                                                          : objectionToServing(topic->answersFor.front());
}

std::optional<Problem> Caller::sign(Message& message, const Catalog& catalog) const {
  message.actor = actor;
  message.authority = authority;
  return authority ? objectionToSending(message, catalog) : std::nullopt;
}

}  // namespace skald::server
