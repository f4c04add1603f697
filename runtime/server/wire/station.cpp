#include "runtime/server/wire/station.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "runtime/server/wire/conventions.hpp"

namespace skald::server {

Station Station::ofThisProcess(const Broker& broker, std::string inbox) {
  utsname system{};
  ::uname(&system);
  std::string prefix = fmt::format("{}://{}/", broker.secure ? "rabbitmqs" : "rabbitmq", broker.authority);
  if (broker.virtualHost != "/") prefix += boost::urls::encode(broker.virtualHost, boost::urls::unreserved_chars) + "/";
  return {.inbox = std::move(inbox),
          .addressPrefix = std::move(prefix),
          .machine = system.nodename,
          .hostId = guidOf(system.nodename),
          .processId = ::getpid(),
          .system = system.sysname,
          .version = SKALD_VERSION};
}

std::string Station::appId() const { return std::string{skaldAppPrefix} + inbox; }

}  // namespace skald::server
