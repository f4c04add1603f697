#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <thread>

#include "runtime/core/limits.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/api.hpp"
#include "tools/cli/support/line_reader.hpp"
#include "tools/cli/support/progress_bar.hpp"

namespace skald::cli {
namespace {

constexpr std::size_t batchLines = 1000;
constexpr std::size_t batchBytes = 4 * limits::mebibyte;
constexpr std::size_t maxLineBytes = limits::messageBytes + limits::mebibyte;
constexpr std::chrono::milliseconds overloadPause{250};
constexpr int overloadAttempts = 240;

/// Refuses, by its first line, a file of which every line would be an error.
void requireJsonLines(const InputFile& file, std::string_view firstLine) {
  if (firstLine.starts_with("\xFF\xFE") || firstLine.starts_with("\xFE\xFF") || firstLine.find('\0') < 2) {
    throw Refused{{"bad_encoding", fmt::format("{} is UTF-16 or binary; save it as UTF-8", file.name())}};
  }
  const bool isArray = firstLine.starts_with('[');
  if (isArray || firstLine == "{") {
    throw Refused{{"not_json_lines", fmt::format("{} must hold one JSON object a line; `jq -c '{}'` converts it",
                                                 file.name(), isArray ? ".[]" : ".")}};
  }
}

std::string_view withoutBlanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Sends the lines of a file in order, and accounts for each.
class LineSender {
 public:
  explicit LineSender(const SendOptions& options)
      : options_{options}, api_{options}, file_{options.file.empty() ? "-" : options.file} {}

  Exit sendAll() {
    bool first = true;
    while (const auto line = lines_.next()) {
      if (const std::string_view text = withoutBlanks(line->text); !text.empty()) {
        if (std::exchange(first, false)) requireJsonLines(file_, text);
        add(*line);
      }
      if (batch_.size() >= batchLines || body_.size() >= batchBytes || lines_.wouldWait()) flush();
    }
    flush();
    printSummary();
    return exitOf(!outcomes_.contains("rejected") && !outcomes_.contains("invalid"));
  }

 private:
  struct Entry {
    std::size_t line = 0;
    std::optional<Problem> problem;  ///< Set if the line is not sent.
  };

  Result<std::string> toMessage(const LineReader::Line& line) const {
    if (line.tooLong) {
      return Problem{"too_large", fmt::format("a message may hold {} MiB", limits::messageBytes / limits::mebibyte)};
    }
    const auto json = Json::parse(line.text);
    if (!json) return json.problem();
    if (json->kind != Json::Kind::Object) return Problem{"invalid_message", "not a JSON object"};
    if (options_.type.empty()) return line.text;
    return fmt::format(R"({{"type":{},"data":{}}})", jsonString(options_.type), line.text);
  }

  void add(const LineReader::Line& line) {
    const auto message = toMessage(line);
    batch_.push_back({.line = line.number, .problem = message ? std::nullopt : std::optional{message.problem()}});
    if (message) body_.append(body_.empty() ? "" : ",").append(*message);
  }

  /// An overloaded server has recorded nothing, so the batch can go again.
  Json post() {
    for (int attempt = 1;; ++attempt) {
      try {
        return api_.ask({.method = "POST", .target = "/v1/messages", .body = '[' + body_ + ']'}).body;
      } catch (const Refused& refusal) {
        if (refusal.problem.code != "overloaded" || attempt == overloadAttempts) throw interrupted(refusal.problem);
        std::this_thread::sleep_for(overloadPause);
      }
    }
  }

  Refused interrupted(Problem problem) const {
    if (problem.code == "no_answer") {
      problem.message += fmt::format(". Lines {} to {} may have been taken", batch_.front().line, batch_.back().line);
    }
    if (total_ > 0) problem.message += fmt::format(". The lines before line {} are done", batch_.front().line);
    return Refused{std::move(problem)};
  }

  void flush() {
    const Json receipts = body_.empty() ? Json{} : post();
    std::size_t next = 0;
    for (const Entry& entry : batch_) {
      if (entry.problem) {
        record(entry.line, "invalid", *entry.problem);
        continue;
      }
      const Json& receipt = receipts.children.at(next++);
      const Json& outcome = receipt["outcome"];
      record(entry.line, outcome.isNull() ? "invalid" : outcome.text,
             {receipt["error"]["code"].text, receipt["error"]["message"].text});
    }
    batch_.clear();
    body_.clear();
    progress_.draw(lines_.bytesRead(), counted(total_, "message"));
  }

  void record(std::size_t line, const std::string& outcome, const Problem& problem) {
    ++outcomes_[outcome];
    ++total_;
    if (outcome != "rejected" && outcome != "invalid") return;
    if (options_.json) {
      errors_ += fmt::format(R"({}{{"line":{},"outcome":"{}","code":{},"message":{}}})", errors_.empty() ? "" : ",",
                             line, outcome, jsonString(problem.code), jsonString(problem.message));
      return;
    }
    progress_.clear();
    fmt::print(stderr, "{}:{}: {}: {}\n", printable(file_.name()), line, paint(outcome, Tone::Bad, stderr),
               printable(fmt::format("{} [{}]", problem.message, problem.code)));
  }

  void printSummary() {
    progress_.clear();
    std::vector<std::string> counts;
    counts.reserve(outcomes_.size());
    for (const auto& [outcome, count] : outcomes_) {
      counts.push_back(options_.json ? fmt::format("{}:{}", jsonString(outcome), count)
                                     : paint(fmt::format("{} {}", count, outcome), toneOf(outcome)));
    }
    if (options_.json) {
      printDocument(
          fmt::format(R"({{"messages":{},"outcomes":{{{}}},"errors":[{}]}})", total_, fmt::join(counts, ","), errors_));
    } else {
      fmt::print("{}{}{}\n", counted(total_, "message"), counts.empty() ? "" : ": ", fmt::join(counts, ", "));
    }
  }

  const SendOptions& options_;
  Api api_;
  InputFile file_;
  LineReader lines_{file_, maxLineBytes};
  ProgressBar progress_{file_.size()};
  std::vector<Entry> batch_;
  std::string body_;
  std::size_t total_ = 0;
  std::map<std::string, std::size_t> outcomes_;
  std::string errors_;
};

}  // namespace

Exit sendLines(const SendOptions& options) { return LineSender{options}.sendAll(); }

}  // namespace skald::cli
