#pragma once

// The untyped host that the public templates stand on. It is no part of the API.

#include <exception>
#include <filesystem>
#include <functional>
#include <skald/call.hpp>
#include <skald/records.hpp>
#include <variant>

namespace boost::asio {
class io_context;
}

namespace skald::detail {

using Task = std::function<void()>;
template <class T>
using Completion = std::function<void(Result<T>)>;

/// A call that a handler has. Only its first answer counts, and dropping it unanswered is a transient failure.
class OpenCall {
 public:
  explicit OpenCall(Call given) : call{std::move(given)} {}
  virtual ~OpenCall() = default;

  virtual void answer(Result<JsonMessage> reply) = 0;
  virtual void fail(const std::exception_ptr& cause) = 0;
  [[nodiscard]] virtual boost::asio::io_context& coroutineContext() = 0;

  Call call;
};

struct CommandHandler {
  std::function<void(const std::shared_ptr<OpenCall>&)> run;
  bool answersLater = false;
};

using EventHandler = std::function<void(const Envelope&)>;

struct Sent {
  Accepted accepted;
  JsonMessage reply;
};

/// A completion runs once: on the engine's thread, or at once if the host is not running.
class Runtime {
 public:
  virtual ~Runtime() = default;

  // These throw `Refused`.
  virtual void add(const Programs& programs) = 0;
  virtual void load(const std::filesystem::path& bytecode) = 0;
  virtual void serve(std::string_view command, CommandHandler handler) = 0;
  virtual void subscribe(std::string_view event, std::string name, EventHandler handler) = 0;
  virtual void start() = 0;
  virtual void stop() = 0;

  virtual void send(JsonMessage message, SendOptions options, bool forReply, Completion<Sent> done) = 0;
  /// With a timeout, waits for the instance to end.
  virtual void inspect(std::string saga, std::string key, std::optional<Duration> timeout,
                       Completion<Snapshot<AnySaga>> done) = 0;
  virtual void history(std::string saga, std::string key, Completion<std::vector<HistoryEntry>> done) = 0;
  virtual void list(std::string saga, InstanceQuery query, Completion<InstanceList> done) = 0;

  /// Bytecode is read from the path.
  virtual void deploy(std::variant<Programs, std::filesystem::path> what, Completion<std::monostate> done) = 0;
  virtual void versions(std::string saga, Completion<std::vector<VersionSummary>> done) = 0;
  virtual void activate(std::string saga, std::uint32_t version, Completion<std::monostate> done) = 0;
  virtual void retire(std::string saga, std::uint32_t version, Completion<std::monostate> done) = 0;
  virtual void migrate(std::string saga, MigrateOptions options, Completion<Migrated> done) = 0;

  /// Returns once the task that `begin` is given has been run.
  virtual void block(const std::function<void(Task)>& begin) = 0;
  /// Takes a task off the engine's thread, to where handlers run.
  virtual void offload(Task task) = 0;
};

template <class From, class Convert>
auto converted(Result<From> result, const Convert& convert) -> decltype(convert(std::move(*result))) {
  if (!result) return result.problem();
  return convert(std::move(*result));
}

/// An operation that gives a `Raw`, which `convert` turns into the caller's result off the engine's thread.
template <class Raw, class Begin, class Convert>
class Operation {
 public:
  using Outcome = std::invoke_result_t<Convert, Raw>;

  Operation(Runtime& runtime, Begin begin, Convert convert)
      : runtime_{&runtime}, begin_{std::move(begin)}, convert_{std::move(convert)} {}

  Outcome await() {
    const auto raw = std::make_shared<std::optional<Result<Raw>>>();
    runtime_->block([&](Task wake) {
      begin_(*runtime_, [raw, wake = std::move(wake)](Result<Raw> given) {
        *raw = std::move(given);
        wake();
      });
    });
    return converted(std::move(**raw), convert_);
  }

  void then(std::function<void(Outcome)> done) {
    begin_(*runtime_, [runtime = runtime_, convert = convert_, done = std::move(done)](Result<Raw> given) mutable {
      runtime->offload([convert, done = std::move(done), given = std::move(given)]() mutable {
        done(converted(std::move(given), convert));
      });
    });
  }

 private:
  Runtime* runtime_;
  Begin begin_;
  Convert convert_;
};

template <class Raw>
Result<Raw> unchanged(Raw raw) {
  return raw;
}

template <class Raw, class Begin, class Convert = Result<Raw> (*)(Raw)>
Operation<Raw, Begin, Convert> operation(Runtime& runtime, Begin begin, Convert convert = unchanged<Raw>) {
  return {runtime, std::move(begin), std::move(convert)};
}

}  // namespace skald::detail
