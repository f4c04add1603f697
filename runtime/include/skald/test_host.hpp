#pragma once

#include <skald/host_base.hpp>

namespace skald {

namespace embed {
class VirtualGround;
}

struct TestHostOptions {
  Instant start = std::chrono::sys_days{std::chrono::year{2027} / 1 / 4};
  /// Services that nothing serves: their calls get no answer.
  std::vector<std::string> remoteServices{};
};

/// The same engine in memory and under a virtual clock, for one thread. Handlers run inside its blocking calls, each of
/// which returns when nothing more can happen without time passing. One that waits moves the clock as far as it needs.
class TestHost final : public HostBase {
 public:
  explicit TestHost(const TestHostOptions& options = {});

  [[nodiscard]] Instant now() const;
  /// Fires timers and retries in order on the way. Throws `Refused` if the sagas never come to rest.
  void advance(Duration duration);
  /// Does what a `Responder` or a call with a callback has left to do.
  void settle() { advance({}); }

  /// Each command or event of this type that the sagas have sent, oldest first. A retry counts again.
  template <IsMessage T>
  [[nodiscard]] std::vector<T> sent() const {
    std::vector<T> messages;
    for (const Envelope& envelope : sent(detail::MessageTraits<T>::wireName)) {
      messages.push_back(fromJson<T>(envelope.data()).value());
    }
    return messages;
  }
  [[nodiscard]] std::vector<Envelope> sent(std::string_view wireName) const;

 private:
  TestHost(const TestHostOptions& options, const std::shared_ptr<embed::VirtualGround>& ground);

  embed::VirtualGround* ground_;
};

}  // namespace skald
