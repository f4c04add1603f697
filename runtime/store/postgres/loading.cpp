#include "runtime/store/postgres/loading.hpp"

#include <fmt/core.h>

#include "runtime/store/postgres/schema.hpp"

namespace skald::postgres {
namespace {

enum class Asked : std::uint8_t { ByAddress, BySerial, Holders };

const std::string& loadStatement() {
  static const std::string statement = fmt::format(R"(
SELECT {0}, {1}, 0, n, CASE WHEN i.serial IS NULL THEN nextval('serials') END
FROM unnest($1::bytea[], $2::bytea[]) WITH ORDINALITY a(saga, key, n)
LEFT JOIN LATERAL (SELECT * FROM instances WHERE key = a.key AND saga = a.saga OFFSET 0) i ON true
UNION ALL
SELECT {0}, {1}, 1, n, NULL FROM unnest($3::bigint[]) WITH ORDINALITY s(serial, n),
LATERAL (SELECT * FROM instances WHERE serial = s.serial OFFSET 0) i
UNION ALL
SELECT {0}, NULL, NULL, 2, n, NULL FROM unnest($4::bytea[]) WITH ORDINALITY l(key, n),
LATERAL (SELECT serial FROM entries WHERE key = l.key AND live ORDER BY serial OFFSET 0) e,
LATERAL (SELECT * FROM instances WHERE serial = e.serial OFFSET 0) i)",
                                                   instanceColumns, R"(i.body,
CASE WHEN i.serial IS NOT NULL THEN (
  SELECT string_agg(int4send(length(key)) || key || int4send(length(body)) || body, '') FROM parts WHERE serial = i.serial)
END)");
  return statement;
}

std::string takeMeasured(std::string_view& bytes) {
  constexpr std::size_t lengthBytes = 4;
  const auto length = decode<std::size_t>(bytes.substr(0, lengthBytes));
  std::string piece{bytes.substr(lengthBytes, length)};
  bytes = bytes.substr(lengthBytes + length);
  return piece;
}

StoredInstance storedInstanceOf(const Rows& rows) {
  StoredInstance stored{instanceRowOf(rows)};
  stored.row.body = rows.bytes(instanceColumnCount);
  for (std::string_view parts = rows.bytes(instanceColumnCount + 1); !parts.empty();) {
    stored.parts.push_back({takeMeasured(parts), takeMeasured(parts)});
  }
  return stored;
}

}  // namespace

Opening readOpening(Connection& connection) {
  enum class Kind : std::uint8_t { Engine, Definition, Settings, Cursor };
  Opening opening;
  connection.run("SELECT number_batches()");
  for (Rows rows = connection.run(R"(
SELECT 0, generation, salt, NULL::bytea, NULL::bytea, NULL::bytea, (SELECT events FROM numbered) FROM engine
UNION ALL SELECT 1, version, deployed_at, saga, fingerprint, bytecode, position FROM definitions
UNION ALL SELECT 2, 0, 0, saga, body, NULL, 0 FROM settings
UNION ALL SELECT 3, 0, 0, subscriber, after, NULL, 0 FROM cursors ORDER BY 1, 7)");
       rows.next();) {
    auto kind = rows.get<Kind>(0);
    if (kind == Kind::Engine) {
      rows.read(kind, opening.generation, opening.salt);
      opening.feedEnd = std::to_string(rows.get<std::uint64_t>(6));
    } else if (kind == Kind::Definition) {
      Definition& stored = opening.definitions.emplace_back();
      rows.read(kind, stored.version, stored.deployedAt, stored.saga, stored.fingerprint, stored.bytecode);
    } else if (kind == Kind::Settings) {
      opening.settings.push_back({rows.get<std::string>(3), rows.get<std::string>(4)});
    } else {
      opening.cursors.push_back({rows.get<std::string>(3), rows.get<std::string>(4)});
    }
  }
  return opening;
}

Loaded loadInstances(Connection& connection, const LoadRequest& request) {
  std::vector<std::string_view> sagas;
  std::vector<std::string_view> keys;
  for (const Address& address : request.addresses) {
    sagas.emplace_back(address.saga);
    keys.emplace_back(address.key);
  }
  std::vector<std::string> lookups;
  lookups.reserve(request.lookups.size());
  for (const IndexKey& key : request.lookups) lookups.push_back(entryKeyOf(key));

  Loaded loaded;
  loaded.byAddress.resize(keys.size());
  loaded.bySerial.resize(request.serials.size());
  loaded.holders.resize(lookups.size());
  for (Rows rows = connection.run(loadStatement(), sagas, keys, request.serials, lookups); rows.next();) {
    const auto asked = rows.get<Asked>(instanceColumnCount + 2);
    const std::size_t position = rows.get<std::size_t>(instanceColumnCount + 3) - 1;
    if (rows.isNull(0)) {
      loaded.freshSerials.push_back(rows.get<std::uint64_t>(instanceColumnCount + 4));
    } else if (asked == Asked::Holders) {
      loaded.holders.at(position).push_back(instanceRowOf(rows).address.key);
    } else {
      (asked == Asked::ByAddress ? loaded.byAddress : loaded.bySerial).at(position) = storedInstanceOf(rows);
    }
  }
  return loaded;
}

std::vector<std::vector<AuditRecord>> readRecordsSince(
    Connection& connection, const std::vector<std::pair<std::uint64_t, std::uint64_t>>& seen) {
  static const std::string statement = fmt::format(R"(
SELECT {}, n FROM unnest($1::bigint[], $2::bigint[]) WITH ORDINALITY s(serial, revision, n),
LATERAL (SELECT * FROM audit WHERE serial > 0 AND serial = s.serial AND revision > s.revision
         ORDER BY revision, batch, ordinal OFFSET 0) a)",
                                                   auditColumns);
  std::vector<std::uint64_t> serials;
  std::vector<std::uint64_t> revisions;
  for (const auto& [serial, revision] : seen) {
    serials.push_back(serial);
    revisions.push_back(revision);
  }
  std::vector<std::vector<AuditRecord>> records(seen.size());
  for (Rows rows = connection.run(statement, serials, revisions); rows.next();) {
    records.at(rows.get<std::size_t>(auditColumnCount) - 1).push_back(auditRecordOf(rows));
  }
  return records;
}

}  // namespace skald::postgres
