#include "runtime/store/postgres/member.hpp"

#include <algorithm>

#include "runtime/engine/leases.hpp"
#include "runtime/store/postgres/loading.hpp"
#include "runtime/store/postgres/schema.hpp"

namespace skald::postgres {
namespace {

std::int64_t asLimit(std::size_t most) { return static_cast<std::int64_t>(std::min<std::size_t>(most, INT32_MAX)); }

Records deliveryRecords(std::vector<DeliveryId> deliveries) {
  std::ranges::sort(deliveries);
  Records records;
  for (const auto& [serial, number, attempt] : deliveries) records.add(serial, number, attempt);
  return records;
}

void readNews(const Rows& rows, NodeNews& news) {
  char kind = 0;
  std::int64_t third = 0;
  DeliveryId delivery;
  std::string name;
  std::string detail;
  rows.read(kind, delivery.serial, delivery.number, third, name, detail);
  delivery.attempt = static_cast<std::uint32_t>(third);
  switch (kind) {
    case 'n': news.lapsed = false; return rows.read(kind, news.others, news.generation, news.oldestGeneration);
    case 'r': return news.remaining.push_back(Duration{std::max<std::int64_t>(third, 0)});
    case 'e':
      return news.expired.push_back(std::make_shared<Message>(Message{.id = name, .attempt = delivery.attempt}));
    case 'w': return news.withdrawn.push_back(delivery);
    case 'b': return news.backlogs.push_back(name);
    case 't': return news.granted.push_back({{name, detail}, rows.get<std::uint64_t>(1)});
    case 'c': return news.cursors.push_back({name, detail});
    default: return rows.read(kind, news.events);
  }
}

}  // namespace

Member::Member(const Secret& url) : connection_{connectToStore(url)}, node_{randomName()} { ensureSchema(connection_); }

Member::~Member() {
  try {
    if (connection_.isOpen()) connection_.run("SELECT remove_node($1), pg_notify('skald', '')", node_.id);
  } catch (const Failure&) {
    connection_.close();  // its claims run out instead
  }
}

std::uint64_t Member::randomName() { return std::uniform_int_distribution<std::uint64_t>{1, INT64_MAX}(random_); }

/// A deadlock has undone the statement, so it is tried again.
auto Member::guarded(const auto& work) {
  constexpr std::string_view deadlock = "40P01";
  constexpr int mostAttempts = 5;
  for (int attempt = 1;; ++attempt) {
    try {
      return work();
    } catch (const Failure& failure) {
      if (failure.state == deadlock && attempt < mostAttempts) continue;
      hasLapsed_ = true;
      throw;
    }
  }
}

// A statement of a lost session may still be running, so the claims that are to be void must have another token.
Opening Member::open() {
  const auto join = [&] {
    node_.token = randomName();
    connection_.run("SELECT join_node($1, $2)", node_.id, node_.token);
    return readOpening(connection_);
  };
  Opening opening = guarded([&] { return connection_.retrying(join); });
  hasLapsed_ = false;
  return opening;
}

std::vector<CommitStatus> Member::commit(const std::vector<Unit>& units, std::uint64_t drawnSerial) {
  failedCommit_.reset();
  try {
    return guarded([&] { return commitUnits(connection_, node_, drawnSerial, units); });
  } catch (const Failure& failure) {
    if (!failure.isLost()) failedCommit_.emplace(failure, std::chrono::steady_clock::now());
    throw;
  }
}

DueInstances Member::due(Instant until, std::size_t max) {
  DueInstances due;
  Rows rows =
      guarded([&] { return connection_.run("SELECT * FROM claim_due($1, $2, $3)", node_.id, until, asLimit(max)); });
  while (rows.next() && due.next == never) {
    const auto wakeAt = rows.get<Instant>(1);
    if (wakeAt > until || due.serials.size() == max) {
      due.next = wakeAt;
    } else {
      due.serials.push_back(rows.get<std::uint64_t>(0));
    }
  }
  return due;
}

std::vector<OutboxRow> Member::claim(const std::string& queue, std::size_t max, std::size_t maxBytes) {
  std::vector<OutboxRow> claimed;
  Rows rows = guarded([&] {
    return connection_.run("SELECT * FROM claim_rows($1, $2, $3, $4)", node_.token, queue, asLimit(max),
                           asLimit(maxBytes));
  });
  while (rows.next()) {
    OutboxKey key{queue};
    rows.read(key.queuedAt, key.serial, key.number);
    claimed.push_back({std::move(key), messageIn(rows.bytes(3)), true});
  }
  std::ranges::sort(claimed, {}, &OutboxRow::key);
  return claimed;
}

NodeNews Member::confer(const NodeReport& report) {
  NodeNews news{.lapsed = true};
  if (hasLapsed_) return news;
  Records leases;
  for (const auto& [delivery, atLeast, endsWithNode] : report.leases) {
    leases.add(delivery.serial, delivery.number, delivery.attempt, atLeast, endsWithNode ? node_.id : 0);
  }
  std::vector<DeliveryId> answered;
  answered.reserve(report.answered.size());
  for (const Sender call : report.answered) answered.push_back({call.serial, call.number});
  Records tickets;
  for (const auto& [subject, number] : report.tickets) tickets.add(number, subject.saga, subject.key);
  Rows rows = guarded([&] {
    return connection_.run("SELECT * FROM confer($1, $2, $3, $4, $5, $6, $7, $8)", node_.id, node_.token,
                           report.generation, deliveryRecords(report.returned), leases,
                           deliveryRecords(report.released), deliveryRecords(answered), tickets);
  });
  while (rows.next()) readNews(rows, news);
  return news;
}

std::vector<std::optional<LiveLease>> Member::leases(const LeaseInquiry& inquiry) {
  std::vector<std::uint64_t> serials;
  std::vector<Number> numbers;
  std::vector<std::string> ids;
  for (const std::string& id : inquiry.callIds) {
    const Sender call = senderOf(id).value_or(Sender{});
    serials.push_back(call.serial);
    numbers.push_back(call.number);
    ids.push_back(Uuid::parse(id).value_or(Uuid{}).text());
  }
  Rows rows = guarded([&] {
    return connection_.run(R"(
UPDATE outbox o SET leased_until = greatest(o.leased_until, in_microseconds($4))
FROM unnest($1::bigint[], $2::bigint[], $3::bytea[]) WITH ORDINALITY w(serial, number, id, n)
WHERE o.serial = ANY (ARRAY[w.serial]) AND (o.number, o.id) = (w.number, w.id) AND o.queue = ANY ($5::bytea[])
  AND coalesce(o.leased_until > now(), o.claimant <> $6, false)
RETURNING w.n, o.attempt, o.message IS NULL)",
                           serials, numbers, ids, inquiry.atLeast, inquiry.queues, node_.token);
  });
  std::vector<std::optional<LiveLease>> leases(ids.size());
  while (rows.next()) {
    std::optional<LiveLease>& lease = leases.at(rows.get<std::size_t>(0) - 1);
    if (!lease || lease->withdrawn) lease = {rows.get<std::uint32_t>(1), rows.get<bool>(2)};
  }
  return leases;
}

// A row as small as this one may fit where no batch would, so a failed commit counts for a while.
void Member::checkWritable() {
  constexpr std::chrono::seconds failureCounts{5};
  if (failedCommit_ && std::chrono::steady_clock::now() < failedCommit_->second + failureCounts)
    throw failedCommit_->first;
  guarded([&] { return connection_.run("UPDATE nodes SET seen_at = now() WHERE id = $1", node_.id); });
}

}  // namespace skald::postgres
