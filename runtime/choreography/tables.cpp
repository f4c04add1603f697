#include "runtime/choreography/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace skald::choreography {
namespace {

using Arguments = SqlLink::Arguments;

constexpr std::int64_t observationFormat = 1;

// {0} is an integer, {1} text and {2} a blob.
constexpr std::array observationSchema{
    "TABLE observed_state(format {0}, generation {0}, messages {0}, last_serial {0}, unscanned {0})",
    "TABLE observed_declarations(body {2})",
    "TABLE observed_messages(serial {0} PRIMARY KEY, id {1}, cause {1}, key {1}, trace {1}, sent_at {0}, body {2})",
    "UNIQUE INDEX observed_messages_by_id ON observed_messages(id)",
    "INDEX observed_messages_by_cause ON observed_messages(cause) WHERE cause <> ''",
    "INDEX observed_messages_by_key ON observed_messages(key, sent_at) WHERE key <> ''",
    "INDEX observed_messages_by_trace ON observed_messages(trace) WHERE trace <> ''",
    "TABLE observed_runs(choreography {1}, id {1}, status {0}, findings {0}, started_at {0}, review_at {0}, body {2},"
    " PRIMARY KEY (id, choreography))",
    "INDEX observed_runs_by_start ON observed_runs(started_at, id, choreography)",
    "INDEX observed_runs_by_group ON observed_runs(status, findings, choreography, started_at, id)",
    "INDEX observed_runs_by_review ON observed_runs(review_at) WHERE review_at < 9223372036854775807",
    "TABLE observed_tallies(choreography {1}, status {0}, findings {0}, total {0},"
    " PRIMARY KEY (choreography, status, findings))",
};

std::int64_t sqlNumber(Instant time) { return time.time_since_epoch().count(); }
std::int64_t sqlNumber(auto value) { return static_cast<std::int64_t>(value); }

SqlLink::Blob blobOf(const auto& item) {
  SqlLink::Blob blob;
  Saver{blob.content}(item);
  return blob;
}

Arguments argumentsOf(const RunAddress& address) { return {address.choreography, address.id}; }

}  // namespace

bool RunFilter::admits(const RunGroup& group) const {
  return (choreography.empty() || choreography == group.choreography) && (!status || status == group.status) &&
         (group.findings & findings) == findings;
}

std::size_t RunFilter::countIn(const Tallies& tallies) const {
  std::size_t count = 0;
  for (const auto& [group, total] : tallies) count += admits(group) ? static_cast<std::size_t>(total) : 0;
  return count;
}

void Tables::run(const std::string& sql, Arguments arguments, const SqlLink::Visitor& visit) {
  link_.each(sql, {std::move(arguments)}, visit);
}

template <class T>
std::vector<T> Tables::bodies(const std::string& sql, const std::vector<Arguments>& runs) {
  std::vector<T> items;
  link_.each(sql, runs, [&](const SqlRow& row) { Loader{row.bytes(0)}(items.emplace_back()); });
  return items;
}

void Tables::create() {
  const SqlLink::Types types = link_.types();
  const auto add = [&](const char* definition) {
    std::string sql = "CREATE " + fmt::format(fmt::runtime(definition), types.integer, types.text, types.blob);
    run(sql.insert(sql.find("observed_"), "IF NOT EXISTS "));
  };
  add(observationSchema.front());
  std::optional<std::int64_t> format;
  run("SELECT format FROM observed_state", {}, [&](const SqlRow& row) { format = row.number(0); });
  if (format == observationFormat) return;
  if (format) {
    throw Refused{{"invalid_store", fmt::format("the observations have format {}, but this Skald reads format {}",
                                                *format, observationFormat)}};
  }
  for (const char* definition : observationSchema) add(definition);
  run("INSERT INTO observed_state VALUES ($1, 1, 0, 0, 0)", {observationFormat});
  run("INSERT INTO observed_declarations VALUES ($1)", {SqlLink::Blob{encodeDeclarations({})}});
}

Bookkeeping Tables::bookkeeping() {
  Bookkeeping books;
  run("SELECT generation, messages, last_serial, unscanned FROM observed_state", {},
      [&](const SqlRow& row) { books = {row.number(0), row.number(1), row.number(2), row.number(3)}; });
  return books;
}

void Tables::save(const Bookkeeping& books) {
  run("UPDATE observed_state SET generation = $1, messages = $2, last_serial = $3, unscanned = $4",
      {books.generation, books.messages, books.lastSerial, books.unscanned});
}

Declarations Tables::declarations() {
  std::string bytes;
  run("SELECT body FROM observed_declarations", {}, [&](const SqlRow& row) { bytes = row.bytes(0); });
  Result<Declarations> stored = decodeDeclarations(bytes);
  if (!stored) throw Refused{{"invalid_store", "the stored choreographies are damaged"}};
  return std::move(stored).value();
}

void Tables::save(const Declarations& declarations) {
  run("UPDATE observed_declarations SET body = $1", {SqlLink::Blob{encodeDeclarations(declarations)}});
}

std::vector<Trail> Tables::trails(By field, const std::vector<std::string>& values) {
  static const auto statements = [] {
    const auto where = [](std::string_view condition) {
      return fmt::format("SELECT body FROM observed_messages WHERE {} LIMIT {}", condition, mostMessages + 1);
    };
    return std::array{where("id = $1"), where("cause = $1 AND cause <> ''"),
                      where("key = $1 AND key <> '' ORDER BY sent_at DESC"), where("trace = $1 AND trace <> ''")};
  }();
  std::vector<Arguments> runs;
  runs.reserve(values.size());
  for (const std::string& value : values) runs.push_back({value});
  return bodies<Trail>(statements.at(static_cast<std::size_t>(field)), runs);
}

std::vector<Trail> Tables::oldestTrails(std::size_t count) {
  return bodies<Trail>("SELECT body FROM observed_messages ORDER BY serial LIMIT $1", {{sqlNumber(count)}});
}

std::vector<Trail> Tables::trailsBelow(std::int64_t serial, std::size_t count) {
  return bodies<Trail>("SELECT body FROM observed_messages WHERE serial < $1 ORDER BY serial DESC LIMIT $2",
                       {{serial, sqlNumber(count)}});
}

void Tables::save(const std::vector<Trail>& trails) {
  std::vector<Arguments> runs;
  runs.reserve(trails.size());
  for (const Trail& one : trails) {
    runs.push_back({one.serial, one.id, one.cause, one.key, one.trace, sqlNumber(one.time()), blobOf(one)});
  }
  link_.each(
      "INSERT INTO observed_messages VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (serial) DO UPDATE SET"
      " cause = excluded.cause, key = excluded.key, trace = excluded.trace, sent_at = excluded.sent_at,"
      " body = excluded.body",
      runs, {});
}

void Tables::erase(const std::vector<const Trail*>& trails) {
  std::vector<Arguments> runs;
  runs.reserve(trails.size());
  for (const Trail* trail : trails) runs.push_back({trail->serial});
  link_.each("DELETE FROM observed_messages WHERE serial = $1", runs, {});
}

std::vector<RunSummary> Tables::runs(const std::vector<RunAddress>& addresses) {
  std::vector<Arguments> runs;
  runs.reserve(addresses.size());
  for (const RunAddress& address : addresses) runs.push_back(argumentsOf(address));
  return bodies<RunSummary>("SELECT body FROM observed_runs WHERE choreography = $1 AND id = $2", runs);
}

// A filter takes the newest of each group that it admits, so that it never reads past runs that do not match.
std::vector<RunAddress> Tables::runsAfter(const RunPosition& after, const RunFilter& filter, std::size_t count) {
  const bool isFiltered = !filter.choreography.empty() || filter.status || filter.findings != 0;
  const Arguments page{sqlNumber(after.startedAt), after.id, after.choreography, sqlNumber(count)};
  std::vector<Arguments> runs(isFiltered ? 0 : 1, page);
  const Tallies groups = isFiltered ? tallies() : Tallies{};  // the arguments point into it
  for (const auto& [group, total] : groups) {
    if (!filter.admits(group)) continue;
    Arguments& run =
        runs.emplace_back(Arguments{sqlNumber(group.status), sqlNumber(group.findings), group.choreography});
    run.insert(run.end(), page.begin(), page.end());
  }
  const std::string selection =
      isFiltered
          ? "status = $1 AND findings = $2 AND choreography = $3 AND (started_at, id, choreography) < ($4, $5, $6)"
            " ORDER BY started_at DESC, id DESC LIMIT $7"
          : "(started_at, id, choreography) < ($1, $2, $3) ORDER BY started_at DESC, id DESC, choreography DESC LIMIT "
            "$4";
  std::vector<RunPosition> positions;
  link_.each("SELECT started_at, id, choreography FROM observed_runs WHERE " + selection, runs, [&](const SqlRow& row) {
    positions.push_back({Instant{Duration{row.number(0)}}, std::string{row.bytes(1)}, std::string{row.bytes(2)}});
  });
  std::ranges::sort(positions, std::greater{});
  positions.resize(std::min(positions.size(), count));
  std::vector<RunAddress> found;
  found.reserve(positions.size());
  for (const RunPosition& position : positions) found.push_back({position.choreography, position.id});
  return found;
}

std::vector<RunAddress> Tables::runsToReview(Instant now, std::size_t count) {
  std::vector<RunAddress> found;
  run("SELECT choreography, id FROM observed_runs WHERE review_at < 9223372036854775807 AND review_at <= $1"
      " ORDER BY review_at LIMIT $2",
      {sqlNumber(now), sqlNumber(count)},
      [&](const SqlRow& row) { found.push_back({std::string{row.bytes(0)}, std::string{row.bytes(1)}}); });
  return found;
}

void Tables::replaceRuns(const std::vector<RunAddress>& addresses, const std::vector<RunSummary>& runs) {
  Tallies changes;
  std::set<RunAddress> gone;
  for (const RunSummary& old : this->runs(addresses)) {
    --changes[{old.choreography, old.status, old.findings}];
    gone.insert({old.choreography, old.id});
  }
  std::vector<Arguments> written, erased, counted;
  for (const RunSummary& run : runs) {
    ++changes[{run.choreography, run.status, run.findings}];
    gone.erase({run.choreography, run.id});
    written.push_back({run.choreography, run.id, sqlNumber(run.status), sqlNumber(run.findings),
                       sqlNumber(run.startedAt), sqlNumber(run.reviewAt), blobOf(run)});
  }
  erased.reserve(gone.size());
  for (const RunAddress& address : gone) erased.push_back(argumentsOf(address));
  for (const auto& [group, change] : changes) {
    if (change != 0)
      counted.push_back({group.choreography, sqlNumber(group.status), sqlNumber(group.findings), change});
  }
  link_.each("DELETE FROM observed_runs WHERE choreography = $1 AND id = $2", erased, {});
  link_.each(
      "INSERT INTO observed_runs VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (id, choreography) DO UPDATE SET"
      " status = excluded.status, findings = excluded.findings, started_at = excluded.started_at,"
      " review_at = excluded.review_at, body = excluded.body",
      written, {});
  link_.each(
      "INSERT INTO observed_tallies VALUES ($1, $2, $3, $4) ON CONFLICT (choreography, status, findings)"
      " DO UPDATE SET total = observed_tallies.total + excluded.total",
      counted, {});
}

void Tables::reviewRunsOf(const std::string& choreography) {
  run("UPDATE observed_runs SET review_at = 0 WHERE choreography = $1", {choreography});
}

void Tables::eraseRunsOf(const std::string& choreography) {
  run("DELETE FROM observed_runs WHERE choreography = $1", {choreography});
  run("DELETE FROM observed_tallies WHERE choreography = $1", {choreography});
}

Tallies Tables::tallies() {
  Tallies all;
  run("SELECT choreography, status, findings, total FROM observed_tallies WHERE total <> 0", {},
      [&](const SqlRow& row) {
        all[{std::string{row.bytes(0)}, static_cast<RunStatus>(row.number(1)),
             static_cast<std::uint32_t>(row.number(2))}] = row.number(3);
      });
  return all;
}

}  // namespace skald::choreography
