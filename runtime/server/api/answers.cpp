#include "runtime/server/api/answers.hpp"

#include <map>

#include "runtime/server/http/request_parser.hpp"

namespace skald::server {

unsigned statusOf(const Problem& problem) {
  static const std::map<std::string_view, unsigned> statuses{
      {"invalid_http", 400},
      {"invalid_target", 400},
      {"invalid_query", 400},
      {"invalid_cursor", 400},
      {"invalid_json", 400},
      {"too_deep", 400},
      {"tls_required", 400},
      {"unauthorized", 401},
      {"forbidden", 403},
      {"foreign_host", 403},
      {"foreign_origin", 403},
      {"not_found", 404},
      {"unknown_saga", 404},
      {"unknown_choreography", 404},
      {"unknown_route", 404},
      {"method_not_allowed", 405},
      {"request_timeout", 408},
      {"stale_revision", 412},
      {"not_allowed", 409},
      {"left_to_database", 409},
      {"step_failed", 409},
      {"version_changed", 409},
      {"unsafe_migration", 409},
      {"body_too_large", 413},
      {"batch_too_long", 413},
      {"too_large", 413},
      {"unsupported_encoding", 415},
      {"overloaded", 429},
      {"headers_too_large", 431},
      {"internal_error", 500},
      {"unreadable_instance", 500},
      {"store_unavailable", 503},
      {"shutting_down", 503},
      {"too_many_connections", 503},
      {"conflict", 409},
      {"no_room", 507},
      {"subscriber_refused", 502},
      {"unsupported_media_type", 415},
  };
  const auto found = statuses.find(problem.code);
  return found == statuses.end() ? 422 : found->second;
}

Response problemResponse(const Problem& problem, unsigned status, const std::function<void(JsonWriter&)>& writeMore) {
  Response response = jsonResponse(
      [&](JsonWriter& json) {
        json.object([&] {
          json.field("status", status);
          json.field("title", reasonPhrase(status));
          json.field("code", problem.code);
          json.field("detail", problem.message);
          if (writeMore) writeMore(json);
        });
      },
      status);
  response.contentType = "application/problem+json";
  if (status == 401) response.headers = "WWW-Authenticate: Bearer realm=\"skald\"\r\n";
  if (status == 429 || status == 503) response.headers = "Retry-After: 1\r\n";
  return response;
}

Response problemResponse(const Problem& problem) { return problemResponse(problem, statusOf(problem)); }

Response failureResponse(const std::exception& failure) {
  const auto* refusal = dynamic_cast<const Refused*>(&failure);
  return problemResponse(refusal != nullptr ? refusal->problem : Problem{"internal_error", failure.what()});
}

}  // namespace skald::server
