#include "runtime/store/postgres/connection.hpp"

#include <fmt/core.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>

namespace skald::postgres {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr int oldestServer = 14;
constexpr std::chrono::milliseconds betweenAttempts{200};

// The timeouts end the session of a client that has stopped, and so free its locks.
constexpr const char* sessionSettings = R"(
SET default_transaction_isolation = 'read committed';
SET tcp_user_timeout = '10s';
SET idle_in_transaction_session_timeout = '60s';
SET lock_timeout = '15s';
SET jit = off;
SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
SELECT current_setting('fsync');
)";

std::string firstLineOf(const char* text) {
  const std::string_view whole = text == nullptr ? "" : text;
  return std::string{whole.substr(0, whole.find('\n'))};
}

}  // namespace

Rows::Rows(PGresult* result) : result_{result, PQclear} {}
std::size_t Rows::size() const { return static_cast<std::size_t>(PQntuples(result_.get())); }
bool Rows::isNull(int column) const { return PQgetisnull(result_.get(), row_, column) != 0; }

std::string_view Rows::bytes(int column) const {
  return {PQgetvalue(result_.get(), row_, column), static_cast<std::size_t>(PQgetlength(result_.get(), row_, column))};
}

std::optional<std::string> flawInUrl(const Secret& url) {
  const std::string& text = url.reveal();
  if (!text.starts_with("postgresql://") && !text.starts_with("postgres://")) return "must start with postgresql://";
  // libpq would take a part of such a password for the host or the database, and name that in its errors.
  const std::size_t at = text.rfind('@');
  if (at != std::string::npos && text.find_first_of("@/", text.find("//") + 2) != at) {
    return "must have `%40` for an `@`, and `%2F` for a `/`, in its user, password and parameters";
  }
  PQconninfoOption* options = text.find('\0') == std::string::npos ? PQconninfoParse(text.c_str(), nullptr) : nullptr;
  if (options == nullptr) {
    return "is not a URL that libpq takes: check the names of its parameters, and write `%25` for a `%`";
  }
  PQconninfoFree(options);
  return std::nullopt;
}

Connection::Connection(Secret url, std::string setUp, std::chrono::seconds patience)
    : url_{std::move(url)}, setUp_{std::move(setUp)}, patience_{patience}, handle_{nullptr, PQfinish} {}

void Connection::close() {
  handle_.reset();
  statements_.clear();
}

void Connection::lose(const std::string& why) {
  close();
  throw Failure{why, {}};
}

void Connection::open() {
  if (handle_) return;
  if (SteadyClock::now() < retryAt_) lose(refusal_);
  if (const auto flaw = flawInUrl(url_)) lose("the store's URL " + *flaw);
  // The URL comes last, so it overrides the others.
  const std::array<const char*, 7> names{"fallback_application_name", "connect_timeout",      "tcp_user_timeout",
                                         "keepalives_idle",           "target_session_attrs", "dbname"};
  const std::array<const char*, 7> values{"skald", "5", "10000", "10", "read-write", url_.reveal().c_str()};
  handle_.reset(PQconnectdbParams(names.data(), values.data(), 1));
  try {
    if (PQstatus(handle_.get()) != CONNECTION_OK) lose(firstLineOf(PQerrorMessage(handle_.get())));
    if (PQserverVersion(handle_.get()) / 10'000 < oldestServer) {
      lose(fmt::format("the server must be PostgreSQL {} or later", oldestServer));
    }
    PQsetnonblocking(handle_.get(), 1);
    PQsetNoticeProcessor(handle_.get(), [](void*, const char*) {}, nullptr);
    if (finish(PQsendQuery(handle_.get(), sessionSettings)).single<std::string>() != "on") {
      lose("the server has `fsync = off`, so it could lose what Skald has acknowledged; turn it on");
    }
    if (!setUp_.empty()) finish(PQsendQuery(handle_.get(), setUp_.c_str()));
  } catch (const Failure& failure) {
    refusal_ = failure.what();
    retryAt_ = SteadyClock::now() + betweenAttempts;
    lose(refusal_);
  }
}

void Connection::execute(const std::string& script) {
  open();
  finish(PQsendQuery(handle_.get(), script.c_str()));
}

const std::string& Connection::prepared(std::string_view sql) {
  if (const auto known = statements_.find(sql); known != statements_.end()) return known->second;
  std::vector<Oid> types;
  types.reserve(parameters_.size());
  for (const Parameter& parameter : parameters_) types.push_back(parameter.type);
  std::string text{sql};
  std::string name = std::to_string(statements_.size());
  finish(PQsendPrepare(handle_.get(), name.c_str(), text.c_str(), static_cast<int>(types.size()), types.data()));
  return statements_.emplace(std::move(text), std::move(name)).first->second;
}

int Connection::sendBound(const std::string& name) {
  constexpr int binary = 1;
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (const Parameter& parameter : parameters_) {
    values.push_back(parameter.length ? buffer_.data() + parameter.offset : nullptr);
    lengths.push_back(static_cast<int>(parameter.length.value_or(0)));
  }
  const std::vector formats(values.size(), binary);
  return PQsendQueryPrepared(handle_.get(), name.c_str(), static_cast<int>(values.size()), values.data(),
                             lengths.data(), formats.data(), binary);
}

Rows Connection::runBound(std::string_view sql) {
  open();
  return finish(sendBound(prepared(sql)));
}

std::vector<Rows> Connection::runEach(std::string_view sql, std::size_t count,
                                      const std::function<void(std::size_t)>& bindRun) try {
  std::vector<Rows> results;
  if (count == 0) return results;
  open();
  for (std::size_t index = 0; index < count; ++index) {
    parameters_.clear();
    buffer_.clear();
    bindRun(index);
    const std::string& name = prepared(sql);
    if (PQenterPipelineMode(handle_.get()) == 0 || sendBound(name) == 0)
      lose(firstLineOf(PQerrorMessage(handle_.get())));
  }
  const int sent = PQpipelineSync(handle_.get());
  while (results.size() < count) results.push_back(finish(sent));
  finish(sent);  // the pipeline's end
  PQexitPipelineMode(handle_.get());
  return results;
} catch (const Failure&) {
  close();
  throw;
}

void Connection::awaitSocket(short events, SteadyClock::time_point deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - SteadyClock::now()).count();
  pollfd socket{PQsocket(handle_.get()), events, 0};
  if (::poll(&socket, 1, static_cast<int>(std::max<std::int64_t>(left, 0))) == 0) {
    lose(fmt::format("the server has not answered for {} seconds", patience_.count()));
  }
  if (PQconsumeInput(handle_.get()) == 0) lose(firstLineOf(PQerrorMessage(handle_.get())));
}

/// Gives the last result. An error's detail is left out, as it quotes rows.
Rows Connection::finish(int sent) {
  PGconn* handle = handle_.get();
  const SteadyClock::time_point deadline = SteadyClock::now() + patience_;
  for (int unsent = sent == 0 ? -1 : PQflush(handle); unsent != 0; unsent = PQflush(handle)) {
    if (unsent < 0) lose(firstLineOf(PQerrorMessage(handle)));
    awaitSocket(POLLIN | POLLOUT, deadline);
  }
  Rows last{nullptr};
  std::string error;
  std::string state;
  for (;;) {
    while (PQisBusy(handle) != 0) awaitSocket(POLLIN, deadline);
    PGresult* result = PQgetResult(handle);
    if (result == nullptr) break;
    last = Rows{result};
    if (PQresultStatus(result) != PGRES_FATAL_ERROR) continue;
    state = firstLineOf(PQresultErrorField(result, PG_DIAG_SQLSTATE));
    error =
        firstLineOf(state.empty() ? PQresultErrorMessage(result) : PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
    // A server that has become a standby refuses writes, and the URL may name the new primary too.
    constexpr std::string_view readOnly = "25006";
    if (state.empty() || state == readOnly || state.starts_with("57P")) lose(error);
  }
  if (!state.empty()) throw Failure{error, state};
  return last;
}

std::vector<std::string> Connection::listen(std::chrono::milliseconds wait, int interruption) {
  open();
  std::vector<std::string> payloads;
  const auto collect = [&] {
    while (PGnotify* notification = PQnotifies(handle_.get())) {
      if (notification->be_pid != PQbackendPID(handle_.get())) payloads.emplace_back(notification->extra);
      PQfreemem(notification);
    }
  };
  collect();
  if (!payloads.empty()) return payloads;
  std::array<pollfd, 2> awaited{{{PQsocket(handle_.get()), POLLIN, 0}, {interruption, POLLIN, 0}}};
  ::poll(awaited.data(), awaited.size(), static_cast<int>(wait.count()));
  if (PQconsumeInput(handle_.get()) == 0) lose(firstLineOf(PQerrorMessage(handle_.get())));
  collect();
  return payloads;
}

}  // namespace skald::postgres
