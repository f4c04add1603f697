#include <fmt/format.h>

#include <charconv>

#include "runtime/server/api/answers.hpp"
#include "runtime/server/api/bodies.hpp"
#include "runtime/server/api/bulk.hpp"
#include "runtime/server/api/instance_query.hpp"
#include "runtime/server/api/routes.hpp"
#include "runtime/server/api/shapes.hpp"

namespace skald::server {
namespace {

Response instancePage(const Page<InstanceRow>& page) { return pageResponse(page, writeInstanceRow); }

void answerWithInstances(const Routed& routed, const InstanceQuery& query) {
  firstPageWithItems<InstanceRow>(query.source(routed.host.store()), query.page,
                                  answering<Page<InstanceRow>>(routed.exchange, instancePage));
}

Address addressIn(const Routed& routed) { return {routed.arguments.at(0), routed.arguments.at(1)}; }

template <class Whole>
std::optional<Whole> wholeNumberIn(std::string_view text) {
  Whole number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

}  // namespace

std::optional<std::uint64_t> expectedRevision(const Request& request) {
  std::string_view tag = request.ifMatch;
  if (tag.empty() || tag == "*") return std::nullopt;
  if (tag.size() > 2 && tag.front() == '"' && tag.back() == '"') tag = tag.substr(1, tag.size() - 2);
  if (const auto revision = wholeNumberIn<std::uint64_t>(tag)) return revision;
  throw Refused{{"invalid_request", "`If-Match` must be the instance's ETag"}};
}

std::uint32_t versionNumbered(std::string_view text) {
  if (const auto version = wholeNumberIn<std::uint32_t>(text)) return *version;
  throw Refused{{"invalid_query", "a version is a whole number"}};
}

void listInstances(const Routed& routed) { answerWithInstances(routed, instanceQueryOf(routed)); }

void listManualWork(const Routed& routed) {
  InstanceQuery query = instanceQueryOf(routed);
  query.filter.flags |= flag::manual;
  answerWithInstances(routed, query);
}

void getInstance(const Routed& routed) {
  routed.host.engine().inspect(
      addressIn(routed),
      answering<InstanceView>(routed.exchange, [payloads = payloadsFor(routed.caller)](const InstanceView& view) {
        Response response = jsonResponse([&](JsonWriter& json) { writeInstance(json, view, payloads); });
        response.headers = fmt::format("ETag: \"{}\"\r\n", view.instance.revision);
        return response;
      }));
}

void getHistory(const Routed& routed) {
  const auto render = [](const Page<AuditRecord>& page) { return pageResponse(page, writeAuditRecord); };
  routed.host.store().history(routed.host.engine().resolve(addressIn(routed)).value(), routed.page(),
                              answering<Page<AuditRecord>>(routed.exchange, render));
}

void postRepair(const Routed& routed) {
  Repair repair = readRepair(routed.request.body);
  repair.actor = routed.caller.actor;
  const std::optional<std::uint64_t> expected = expectedRevision(routed.request);
  const bool isConditional = expected.has_value();
  if (isConditional) repair.revision = expected;
  routed.host.engine().repair(
      addressIn(routed), std::move(repair),
      [&exchange = routed.exchange, isConditional](const Result<Receipt>& receipt) {
        if (receipt) return exchange.respond(receiptResponse(*receipt));
        const Problem& problem = receipt.problem();
        exchange.respond(
            problemResponse(problem, !isConditional && problem.code == "stale_revision" ? 409 : statusOf(problem)));
      });
}

void postRepairs(const Routed& routed) {
  Repair repair = readRepair(routed.request.body);
  repair.actor = routed.caller.actor;
  if (repair.revision) throw Refused{{"invalid_request", "`revision` is for the repair of one instance"}};
  InstanceQuery query = instanceQueryOf(routed);
  if (query.filter.saga.empty())
    throw Refused{{"invalid_query", "`saga` is missing: it names whose instances to repair"}};
  if (repair.action == Repair::Action::Erase) query.filter.erasable = true;

  const auto act = [&engine = routed.host.engine(), repair](const InstanceRow& row, Callback<Receipt> done) {
    Repair guarded = repair;
    guarded.revision = row.revision;
    engine.repair(row.address, std::move(guarded), std::move(done));
  };
  const auto name = [](JsonWriter& json, const InstanceRow& row) {
    json.field("saga", row.address.saga);
    json.field("key", row.address.key);
  };
  actOnPage<InstanceRow>(routed.exchange, query.source(routed.host.store()), query.page, act, name);
}

}  // namespace skald::server
