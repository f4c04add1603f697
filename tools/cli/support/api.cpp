#include "tools/cli/support/api.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/config/token.hpp"
#include "runtime/core/unicode.hpp"

namespace skald::cli {
namespace {

constexpr std::size_t itemsPerPage = 1000;
// Rows are aligned this many at a time, so that a list of any length is printed as it comes.
constexpr std::size_t rowsPerTable = 10'000;

/// Every target starts with `/v1`, which people also copy into the server's address.
std::string withoutApiVersion(const std::string& server) {
  for (const std::string_view ending : {"/v1", "/v1/"}) {
    if (!server.ends_with(ending)) continue;
    std::string base = server.substr(0, server.size() - ending.size());
    const bool isHostName = base.empty() || base.ends_with(":/");
    if (!isHostName) return base;
  }
  return server;
}

}  // namespace

void addParameter(std::string& target, std::string_view name, std::string_view value) {
  if (value.empty()) return;
  const char separator = target.find('?') == std::string::npos ? '?' : '&';
  target += fmt::format("{}{}={}", separator, client::escape(name), client::escape(value));
}

void addSelection(std::string& target, const InstanceSelection& selection) {
  addParameter(target, "saga", selection.saga);
  addParameter(target, "state", selection.state);
  addParameter(target, "status", selection.status);
  addParameter(target, "version", selection.version);
  addParameter(target, "only", selection.only);
  addParameter(target, "olderThan", selection.olderThan);
  addParameter(target, "key", selection.withKey);
  addParameter(target, "trace", selection.trace);
  if (const std::size_t equals = selection.where.find('='); equals != std::string::npos) {
    addParameter(target, "data." + selection.where.substr(0, equals), selection.where.substr(equals + 1));
  }
}

std::string instancesPath(std::string_view saga) { return fmt::format("/v1/sagas/{}/instances", client::escape(saga)); }

std::string instancePath(const InstanceOptions& instance) {
  return fmt::format("{}/{}", instancesPath(instance.saga), client::escape(instance.key));
}

Api::Api(const ClientOptions& options) : http_{withoutApiVersion(options.server), options.caFile}, options_{options} {
  options_.token = trimSpace(options.token);
  if (!options_.token.empty() && !isTokenText(options_.token)) {
    throw Refused{{"invalid_token", "a token has only ASCII characters and no spaces"}};
  }
}

Answer Api::ask(const client::Request& request) { return interpret(exchange(request)); }

std::string Api::download(const std::string& target) {
  client::Response response = exchange({.target = target});
  return response.status == 200 ? std::move(response.body) : interpret(response).body.dump();
}

client::Response Api::exchange(client::Request request) {
  if (!options_.token.empty()) request.headers["Authorization"] = "Bearer " + options_.token;
  auto response = http_.send(request);
  if (!response) {
    Problem problem = response.problem();
    if (problem.code == "no_server") problem.message += ". Start one with `skald run`, or name another with --server";
    if (problem.code == "tls_failed" && options_.caFile.empty())
      problem.message += ". Does it need --ca-file, or http://?";
    throw Refused{problem};
  }
  if (response->status == 401 && options_.token.empty()) {
    throw Refused{{"unauthorized", "this server needs a token: set SKALD_TOKEN, or pass --token"}};
  }
  return std::move(*response);
}

Answer Api::interpret(const client::Response& response) const {
  if (response.status == 204) return {response.status};
  if (auto body = Json::parse(response.body)) {
    if (response.status < 300 || !(*body)["outcome"].isNull()) return {response.status, std::move(*body)};
    if (!(*body)["code"].isNull()) throw Refused{{(*body)["code"].text, (*body)["detail"].text}};
  }
  throw Refused{{"not_skald", fmt::format("the answer from {} (HTTP {}) is not that of a Skald server", options_.server,
                                          response.status)}};
}

Json Api::forEachItem(const std::string& target, const Paging& paging, const std::function<void(const Json&)>& visit,
                      const std::string& body) {
  Json next{.kind = Json::Kind::String, .text = paging.after};
  for (std::size_t seen = 0; !next.isNull() && (paging.all || seen < paging.limit);) {
    std::string pageTarget = target;
    const std::size_t wanted = paging.all ? itemsPerPage : std::min(itemsPerPage, paging.limit - seen);
    addParameter(pageTarget, "limit", std::to_string(wanted));
    addParameter(pageTarget, "after", next.text);
    const Json page = ask({.method = body.empty() ? "GET" : "POST", .target = pageTarget, .body = body}).body;
    for (const Json& item : page["items"].children) visit(item);
    seen += page["items"].children.size();
    next = page["next"];
  }
  return next;
}

void Api::printList(const std::string& target, const Paging& paging, const Listing& listing) {
  std::size_t count = 0;
  if (options_.json) {
    constexpr std::string_view opening = R"({"items":[)";
    const Json next = forEachItem(target, paging, [&](const Json& item) {
      fmt::print("{}{}", count++ == 0 ? opening : ",", printable(item.dump()));
    });
    fmt::print("{}],\"next\":{}}}\n", count == 0 ? opening : "", printable(next.dump()));
    return;
  }
  Columns columns{listing.headings};
  const Json next = forEachItem(target, paging, [&](const Json& item) {
    columns.add(listing.row(item));
    if (++count % rowsPerTable == 0) std::exchange(columns, Columns{listing.headings}).print();
  });
  columns.print();
  if (count == 0) printDocument(listing.whenEmpty);
  if (!next.isNull()) printDocument(fmt::format("There is more: add --after {} or --all.", next.text));
}

Exit Api::printReceipt(const Json& receipt) const {
  const std::string& outcome = receipt["outcome"].text;
  if (options_.json) {
    printDocument(receipt.dump());
    return exitOf(outcome != "rejected");
  }
  const Json& error = receipt["error"];
  fmt::print("{}{}\n", paint(outcome, toneOf(outcome)), error.isNull() ? "" : ": " + printable(describeError(error)));
  Columns instances;
  for (const Json& one : receipt["instances"].children) {
    instances.add(
        {{one["saga"].text}, {one["key"].text}, {one["state"].text, Tone::Strong}, statusCell(one["status"])});
  }
  instances.print("  ");
  if (const Json& reply = receipt["reply"]; !reply.isNull()) fmt::print("reply: {}\n", printable(reply.dump()));
  return exitOf(outcome != "rejected");
}

Cell timeCell(const Json& time) {
  const std::size_t fraction = time.text.find('.');
  return {fraction == std::string::npos ? time.text : time.text.substr(0, fraction) + 'Z'};
}

Cell statusCell(const Json& status) { return {status.text, toneOf(status.text)}; }

Columns fieldColumns(const Json& object) {
  Columns columns;
  for (const Json& field : object.children) columns.add({{field.name, Tone::Faint}, {field.dump()}});
  return columns;
}

std::string describeError(const Json& error) {
  return fmt::format("{} [{}]", error["message"].text, error["code"].text);
}

}  // namespace skald::cli
