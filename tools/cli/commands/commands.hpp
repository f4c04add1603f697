#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tools/verify/search/bounds.hpp"

// A command prints its result and returns the exit status. It throws `Refused` when it cannot do its job.
namespace skald::cli {

enum class Exit : int { Success = 0, BadInput = 1, BadUsage = 2, Undecided = 3 };

[[nodiscard]] inline Exit exitOf(bool succeeded) { return succeeded ? Exit::Success : Exit::BadInput; }

// Commands that read source.

struct CheckOptions {
  std::vector<std::string> paths;
  bool json = false;
};
Exit check(const CheckOptions& options);

struct ExplainOptions {
  std::string code;  ///< Empty to list all codes.
};
Exit explain(const ExplainOptions& options);

struct TestOptions {
  std::vector<std::string> paths;
  std::string filter;
  std::string junit;
  bool coverage = false;
  bool json = false;
};
Exit test(const TestOptions& options);

struct VerifyOptions {
  std::vector<std::string> paths;
  std::string saga;
  verify::Bounds bounds;
  std::uint32_t states = verify::usualStates;
  std::uint32_t threads = 0;  ///< 0 for one on each core.
  bool json = false;
};
Exit verifySagas(const VerifyOptions& options);

struct CompileOptions {
  std::vector<std::string> paths;
  std::string target = "bytecode";
  std::string output;
  std::string space;
  std::string depfile;
};
Exit compile(const CompileOptions& options);

struct TableOptions {
  std::string path;
  std::string choreography;
  std::string saga;
  std::string format = "md";
  std::optional<std::string> check;
};
Exit table(const TableOptions& options);

struct GraphOptions {
  std::string path;
  std::string choreography;
  std::string saga;
  std::string format = "mermaid";
};
Exit graph(const GraphOptions& options);

struct LanguageServerOptions {};
Exit serveLanguage(const LanguageServerOptions& options);

struct RunOptions {
  std::vector<std::string> paths;
  std::string data = "./skald-data";
  std::string listen = "127.0.0.1:7420";
  bool dev = false;
  std::string config;
};
Exit run(const RunOptions& options);

struct MoveOptions {
  std::string data = "./skald-data";
  std::string config;
  bool json = false;
};
Exit moveStore(const MoveOptions& options);

struct TokenOptions {
  std::string name;
  std::vector<std::string> roles;
  std::vector<std::string> services;
  bool json = false;
};
Exit token(const TokenOptions& options);

// Commands that talk to a server.

struct ClientOptions {
  std::string server = "http://127.0.0.1:7420";
  std::string token;
  std::string caFile;
  bool json = false;
};

struct Paging {
  std::size_t limit = 50;
  std::string after;
  bool all = false;
};

struct SendOptions : ClientOptions {
  std::string type;
  std::optional<std::string> data;
  std::optional<std::string> id;
  std::string wait;  ///< `final`, `reply` or empty.
  std::string timeout = "30s";
  std::string file;
};
/// Sends `data` as one message.
Exit send(const SendOptions& options);
/// Sends each line of `file`, or of standard input. With a `type`, a line holds only the data of its message.
Exit sendLines(const SendOptions& options);

/// Which instances a list or a repair is about.
struct InstanceSelection {
  std::string saga;
  std::string state;
  std::string status;
  std::string where;  ///< `field=value`.
  std::string version;
  std::string only;
  std::string olderThan;
  std::string withKey;
  std::string trace;

  [[nodiscard]] bool isFiltered() const {
    return !(state + status + where + version + only + olderThan + withKey + trace).empty();
  }
};

/// With no saga and no filter, it lists the sagas.
struct ListOptions : ClientOptions, InstanceSelection {
  Paging paging;
  std::string order;
};
Exit list(const ListOptions& options);

struct InstanceOptions : ClientOptions {
  std::string saga;
  std::string key;
};
Exit show(const InstanceOptions& options);
Exit history(const InstanceOptions& options);

struct DeadLetterSelection {
  std::string saga;
  std::string key;
  std::string type;
  std::string code;

  [[nodiscard]] bool isFiltered() const { return !(saga + key + type + code).empty(); }
};

struct DeadLetterQuery : ClientOptions, DeadLetterSelection {
  Paging paging;
  std::string order;
};
Exit listDeadLetters(const DeadLetterQuery& options);
Exit groupDeadLetters(const DeadLetterQuery& options);

/// A change by hand, to one thing or to all that a filter selects.
struct ChangeOptions : ClientOptions {
  std::string reason;
  bool all = false;
  bool dryRun = false;
};

struct DeadLetterOptions : ChangeOptions, DeadLetterSelection {
  std::string id;
  std::optional<std::string> data;  ///< Replaces the message's data on replay.
};
Exit showDeadLetter(const DeadLetterOptions& options);
Exit replayDeadLetter(const DeadLetterOptions& options);
Exit discardDeadLetter(const DeadLetterOptions& options);

struct RepairOptions : ChangeOptions, InstanceSelection {
  std::string action;
  std::string key;
  std::string revision;
  std::string to;
  std::optional<std::string> data;
  bool force = false;
  bool noScrub = false;
};
Exit repair(const RepairOptions& options);
Exit scrub(const ClientOptions& options);

struct AuditOptions : ClientOptions {
  std::string format = "jsonl";
  std::string after;
};
Exit exportAudit(const AuditOptions& options);

struct BackupOptions : ClientOptions {
  std::string file;
};
Exit backup(const BackupOptions& options);

}  // namespace skald::cli
