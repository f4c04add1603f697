#include "tools/scenario/timeline.hpp"

#include <fmt/format.h>

#include "tools/scenario/text.hpp"

namespace skald::scenario {
namespace {

constexpr std::size_t shownFirst = 20;
constexpr std::size_t shownLast = 100;

struct Narrator {
  const Suite& suite;

  std::string operator()(const Timeline::Action& action) const {
    return excerpt(suite.sources(), action.span) + (action.remark.empty() ? "" : "  // " + action.remark);
  }

  std::string operator()(const Happening& happening) const { return "  " + std::visit(*this, happening.what); }

  std::string operator()(const Happening::Sent& sent) const {
    const Message& message = *sent.message;
    if (message.error) return "answered with an error: " + shortened(message.error->message);
    if (message.type.empty()) return "acknowledged";
    std::string line = "sent " + suite.show(message);
    if (!message.undoes.empty()) line += " to undo " + suite.nameOf(message.undoesType);
    if (message.attempt > 1) line += fmt::format(", attempt {}", message.attempt);
    return line;
  }

  std::string operator()(const Happening::Stepped& step) const {
    const AuditRecord& record = step.record;
    const std::string cause = suite.nameOf(record.message);
    std::string line = suite.show(step.address);
    if (record.outcome != Outcome::Applied) {
      line += fmt::format(" {}{}: {}", cause, record.to.empty() ? "" : " in " + record.to, nameOf(record.outcome));
    } else if (record.from.empty()) {
      line += fmt::format(" {}: starts in {}", cause, record.to);
    } else if (record.from == record.to) {
      line += fmt::format(" {}: in {}", cause, record.to);
    } else {
      line += fmt::format(" {}: {} -> {}", cause, record.from, record.to);
    }
    if (isLive(record.status) && record.status != Status::Running) line += fmt::format(", {}", nameOf(record.status));
    return record.reason.empty() ? line : fmt::format("{} ({})", line, shortened(record.reason));
  }

  std::string operator()(const DeadLetter& letter) const {
    return fmt::format("dead letter {}: {}", suite.nameOf(letter.message.type), shortened(letter.problem.message));
  }
};

}  // namespace

void Timeline::add(Action action) {
  latestAction_ = entries_.size();
  entries_.emplace_back(std::move(action));
}

void Timeline::remark(const std::string& text) {
  std::string& remark = std::get<Action>(entries_[latestAction_]).remark;
  remark += (remark.empty() ? "" : "; ") + text;
}

std::vector<std::string> Timeline::render(const Suite& suite) const {
  std::vector<std::string> lines;
  Instant shownTime = never;
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    if (index == shownFirst && entries_.size() > 2 * shownFirst + shownLast) {
      index = entries_.size() - shownLast;
      lines.push_back(fmt::format("  ... {} more lines", index - shownFirst));
    }
    const Instant time = std::visit([](const auto& entry) { return entry.time; }, entries_[index]);
    if (time != shownTime) lines.push_back(formatInstant(time));
    shownTime = time;
    lines.push_back("  " + std::visit(Narrator{suite}, entries_[index]));
  }
  return lines;
}

}  // namespace skald::scenario
