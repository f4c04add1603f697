#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli/support/terminal.hpp"
#include "tools/client/http_client.hpp"

namespace skald::cli {

/// Adds `name=value` to the query of a target, unless the value is empty.
void addParameter(std::string& target, std::string_view name, std::string_view value);
void addSelection(std::string& target, const InstanceSelection& selection);
[[nodiscard]] std::string instancesPath(std::string_view saga);
[[nodiscard]] std::string instancePath(const InstanceOptions& instance);

struct Answer {
  unsigned status = 0;
  Json body;
};

/// How a list looks as text.
struct Listing {
  std::vector<std::string> headings;
  std::function<std::vector<Cell>(const Json& item)> row;
  std::string whenEmpty;
};

/// The server's HTTP API. A problem, the server's or the connection's, is thrown as `Refused`.
class Api {
 public:
  explicit Api(const ClientOptions& options);

  /// A rejected message is an answer and not a problem.
  Answer ask(const client::Request& request);
  Json get(std::string target) { return ask({.target = std::move(target)}).body; }

  /// Prints a list as text or as JSON, fetching as many pages as `paging` takes.
  void printList(const std::string& target, const Paging& paging, const Listing& listing);
  /// Prints what became of one message.
  [[nodiscard]] Exit printReceipt(const Json& receipt) const;
  /// Returns the cursor of what is left, or null. With a body, each page is a POST.
  Json forEachItem(const std::string& target, const Paging& paging, const std::function<void(const Json&)>& visit,
                   const std::string& body = {});
  /// An answer that is not JSON.
  std::string download(const std::string& target);

 private:
  client::Response exchange(client::Request request);
  [[nodiscard]] Answer interpret(const client::Response& response) const;

  client::HttpClient http_;
  ClientOptions options_;
};

/// To the second, which is as much as a table needs.
[[nodiscard]] Cell timeCell(const Json& time);
/// Coloured as an outcome or status.
[[nodiscard]] Cell statusCell(const Json& status);
/// A row for each member of an object, with its value as JSON.
[[nodiscard]] Columns fieldColumns(const Json& object);
/// The message and the code of `{code, message}`.
[[nodiscard]] std::string describeError(const Json& error);

}  // namespace skald::cli
