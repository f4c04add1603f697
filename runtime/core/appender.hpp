#pragma once

#include <array>
#include <cstring>
#include <string>
#include <string_view>

namespace skald {

/// Gathers small pieces on the stack and appends them to a string together, which is several times quicker than one
/// by one. The string is ready once this is destroyed.
class Appender {
 public:
  explicit Appender(std::string& out) : out_{out} {}  // NOLINT(*-member-init): it is written before it is read
  Appender(const Appender&) = delete;
  Appender& operator=(const Appender&) = delete;
  ~Appender() { flush(); }

  /// Calls `write(start)`, which may fill `most` bytes and gives where it has stopped.
  template <std::size_t most>
  [[gnu::always_inline]] void write(auto write) {
    static_assert(most <= capacity);
    if (room() < most) flush();
    next_ = write(next_);
  }
  [[gnu::always_inline]] Appender& operator+=(char byte) {
    if (room() == 0) flush();
    *next_++ = byte;
    return *this;
  }
  [[gnu::always_inline]] Appender& operator+=(std::string_view text) {
    if (text.size() > room()) {
      flush() += text;
    } else if (!text.empty()) {
      std::memcpy(next_, text.data(), text.size());
      next_ += text.size();
    }
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return out_.size() + capacity - room(); }
  /// The string with all that has been given, to be appended to directly.
  [[gnu::noinline]] std::string& flush() {
    char* const end = next_;
    next_ = gathered_.data();
    return out_.append(next_, static_cast<std::size_t>(end - next_));
  }

 private:
  static constexpr std::size_t capacity = 1024;

  [[nodiscard]] std::size_t room() const { return static_cast<std::size_t>(gathered_.end() - next_); }

  std::string& out_;
  std::array<char, capacity> gathered_;
  char* next_ = gathered_.data();
};

}  // namespace skald
