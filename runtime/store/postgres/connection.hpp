#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/config/secret.hpp"
#include "runtime/store/postgres/wire.hpp"

struct pg_conn;
struct pg_result;

namespace skald::postgres {

/// Its text holds no password and no stored data.
class Failure : public std::runtime_error {
 public:
  Failure(const std::string& what, std::string sqlState) : std::runtime_error{what}, state{std::move(sqlState)} {}

  /// The connection is gone, so a statement that writes may or may not have taken effect.
  [[nodiscard]] bool isLost() const { return state.empty(); }

  std::string state;
};

class Rows {
 public:
  explicit Rows(pg_result* result);

  [[nodiscard]] std::size_t size() const;
  /// Moves to the first row, then to each further one.
  bool next() { return static_cast<std::size_t>(++row_) < size(); }

  /// A `string_view` lives as long as this. NULL gives an empty optional, or else zero or an empty string.
  template <class T>
  [[nodiscard]] T get(int column) const {
    if constexpr (Nullable<T>) {
      return isNull(column) ? T{} : T{get<typename T::value_type>(column)};
    } else {
      return decode<T>(bytes(column));
    }
  }
  template <class... Targets>
  void read(Targets&... targets) const {
    int column = 0;
    ((targets = get<Targets>(column++)), ...);
  }
  /// The first column of the first row, which must be there.
  template <class T>
  [[nodiscard]] T single() {
    if (!next()) throw Failure{"a statement gave no row", "P0002"};
    return get<T>(0);
  }
  [[nodiscard]] bool isNull(int column) const;
  [[nodiscard]] std::string_view bytes(int column) const;

 private:
  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
  int row_ = -1;
};

/// Why libpq cannot be given this, going on from its name: "must start with…". It quotes no part of it.
[[nodiscard]] std::optional<std::string> flawInUrl(const Secret& url);

/// For one thread at a time, which it blocks, but never for longer than its patience. It connects when it is first
/// used, and again after a loss. Commits are durable whatever `synchronous_commit` the server has, and a server with
/// `fsync` off is refused. Everything throws `Failure`.
class Connection {
 public:
  /// `setUp` is run at the start of each session.
  explicit Connection(Secret url, std::string setUp = {}, std::chrono::seconds patience = std::chrono::seconds{30});

  /// One statement, which is prepared once for each session. See wire.hpp for the arguments.
  template <class... Arguments>
  Rows run(std::string_view sql, const Arguments&... arguments) {
    parameters_.clear();
    buffer_.clear();
    (bind(arguments), ...);
    return runBound(sql);
  }
  /// One statement `count` times, in one trip. `bindRun(index)` calls `bind` for each argument. A failure closes the
  /// connection.
  std::vector<Rows> runEach(std::string_view sql, std::size_t count, const std::function<void(std::size_t)>& bindRun);
  template <class T>
  void bind(const T& argument) {
    if constexpr (Nullable<T>) {
      argument ? bind(*argument) : parameters_.push_back({typeOf<T>()});
    } else {
      const std::size_t offset = buffer_.size();
      Encoder{buffer_}.value(argument);
      parameters_.push_back({typeOf<T>(), offset, buffer_.size() - offset});
    }
  }
  /// Statements with no arguments, in one transaction unless they say otherwise.
  void execute(const std::string& script);

  /// Does it again on a new connection if the old one turns out to be lost, so it must be safe to repeat.
  auto retrying(const auto& work) {
    const bool wasOpen = isOpen();
    try {
      return work();
    } catch (const Failure& failure) {
      if (!wasOpen || !failure.isLost()) throw;
    }
    return work();
  }

  /// The payloads of other sessions' notifications. If there is none, it waits for one, for so long or until the
  /// descriptor `interruption` can be read.
  std::vector<std::string> listen(std::chrono::milliseconds wait, int interruption);

  [[nodiscard]] bool isOpen() const { return handle_ != nullptr; }
  /// Ends the session, and with it any transaction.
  void close();

 private:
  struct Parameter {
    std::uint32_t type = 0;
    std::size_t offset = 0;
    std::optional<std::size_t> length;
  };

  void open();
  const std::string& prepared(std::string_view sql);
  int sendBound(const std::string& name);
  Rows runBound(std::string_view sql);
  Rows finish(int sent);
  void awaitSocket(short events, std::chrono::steady_clock::time_point deadline);
  [[noreturn]] void lose(const std::string& why);

  Secret url_;
  std::string setUp_;
  std::chrono::seconds patience_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> handle_;
  std::map<std::string, std::string, std::less<>> statements_;  // their names
  std::vector<Parameter> parameters_;
  std::string buffer_;
  std::string refusal_;  // of the last attempt to connect, which stands until `retryAt_`
  std::chrono::steady_clock::time_point retryAt_;
};

}  // namespace skald::postgres
