#include "tests/server/raw_client.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <utility>

namespace skald::testing {

RawClient::RawClient(const std::string& address) : socket_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
  const auto port = static_cast<std::uint16_t>(std::stoi(address.substr(address.rfind(':') + 1)));
  const sockaddr_in peer{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const timeval patience{.tv_sec = 60};
  ::setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  if (::connect(socket_, reinterpret_cast<const sockaddr*>(&peer), sizeof peer) != 0) {
    ::close(socket_);
    throw std::runtime_error{"cannot connect to " + address};
  }
}

RawClient::~RawClient() { ::close(socket_); }

bool RawClient::send(std::string_view bytes) const {
  return ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

void RawClient::finishSending() const { ::shutdown(socket_, SHUT_WR); }

std::string RawClient::readThrough(std::string_view marker) {
  std::array<char, 65536> piece{};
  while (!has(received_, marker)) {
    const ssize_t size = ::recv(socket_, piece.data(), piece.size(), 0);
    if (size <= 0) return std::exchange(received_, {});
    received_.append(piece.data(), static_cast<std::size_t>(size));
  }
  std::string text = received_.substr(0, received_.find(marker) + marker.size());
  received_.erase(0, text.size());
  return text;
}

std::string rawPost(std::string_view target, std::string_view body, std::string_view headers) {
  return fmt::format("POST {} HTTP/1.1\r\nHost: localhost\r\n{}Content-Length: {}\r\n\r\n{}", target, headers,
                     body.size(), body);
}

}  // namespace skald::testing
