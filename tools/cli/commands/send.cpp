#include <fmt/format.h>

#include "runtime/core/time.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/api.hpp"

namespace skald::cli {

Exit send(const SendOptions& options) {
  client::Request request{.method = "POST", .target = "/v1/messages"};
  request.body =
      fmt::format(R"({{"type":{},{}"data":{}}})", jsonString(options.type),
                  options.id ? fmt::format(R"("id":{},)", jsonString(*options.id)) : "", messageData(*options.data));
  if (!options.wait.empty()) {
    addParameter(request.target, "wait", options.wait);
    addParameter(request.target, "timeout", options.timeout);
    request.timeout += std::chrono::ceil<std::chrono::milliseconds>(parseDuration(options.timeout).value());
  }
  Api api{options};
  const Answer answer = api.ask(request);
  const Exit exit = api.printReceipt(answer.body);
  if (answer.status != 202) return exit;
  printError(fmt::format("the message was taken, but there is no {} after {}",
                         options.wait == "final" ? "final state" : "reply", options.timeout));
  return Exit::BadInput;
}

}  // namespace skald::cli
