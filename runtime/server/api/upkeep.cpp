#include <charconv>

#include "runtime/server/api/answers.hpp"
#include "runtime/server/api/routes.hpp"
#include "runtime/server/api/shapes.hpp"

namespace skald::server {

void getAuditTrail(const Routed& routed) {
  const auto render = [](const Page<AuditEntry>& page) { return pageResponse(page, writeAuditEntry); };
  routed.host.store().auditTrail(routed.page(), answering<Page<AuditEntry>>(routed.exchange, render));
}

void postScrub(const Routed& routed) {
  routed.host.store().scrub(never, answering<bool>(routed.exchange, [](bool) { return noContent({}); }));
}

void postBackup(const Routed& routed) {
  const auto render = [](const Backup& backup) {
    return jsonResponse([&](JsonWriter& json) {
      json.object([&] {
        json.field("id", backup.id);
        json.field("bytes", backup.bytes);
      });
    });
  };
  routed.host.store().makeBackup(answering<Backup>(routed.exchange, render));
}

void getBackup(const Routed& routed) {
  routed.allowParameters({"offset"});
  std::uint64_t offset = 0;
  if (const std::string text = routed.target.parameter("offset"); !text.empty()) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), offset);
    if (error != std::errc{} || end != text.data() + text.size()) {
      throw Refused{{"invalid_query", "`offset` must be a whole number, 0 or more"}};
    }
  }
  const auto render = [](const std::string& piece) {
    return Response{.body = piece, .contentType = "application/octet-stream"};
  };
  routed.host.store().readBackup(routed.arguments.at(0), offset, answering<std::string>(routed.exchange, render));
}

void deleteBackup(const Routed& routed) {
  routed.host.store().dropBackup(routed.arguments.at(0), answering<std::monostate>(routed.exchange, noContent));
}

}  // namespace skald::server
