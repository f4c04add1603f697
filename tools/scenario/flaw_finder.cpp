#include "tools/scenario/flaw_finder.hpp"

#include <utility>

#include "tools/verify/search/search.hpp"

namespace skald::scenario {

void FlawFinder::catchUp() {
  for (; happeningsSeen_ < simulation_.timeline().size(); ++happeningsSeen_) {
    const Happening& happening = simulation_.timeline()[happeningsSeen_];
    if (const auto* step = std::get_if<Happening::Stepped>(&happening.what)) {
      addresses_.insert(step->address);
      if (step->record.outcome == Outcome::Rejected && step->record.message == verify::migrationLabel) {
        letters_.push_back(verify::failedMigration(step->record.reason));
      }
    } else if (const auto* sent = std::get_if<Happening::Sent>(&happening.what)) {
      watch_.noteSent(*sent->message);
    } else {
      const auto& letter = std::get<DeadLetter>(happening.what);
      letters_.push_back({letter.address, std::make_shared<const Message>(letter.message), letter.problem});
    }
  }
  catalog_ = simulation_.engine().catalog();
  subjects_.clear();
  for (const Address& address : addresses_) {
    Result<InstanceView> view = simulation_.inspect(address);
    if (!view) continue;
    subjects_.push_back({std::make_shared<const Address>(address), catalog_->saga(address.saga),
                         std::make_shared<const Instance>(std::move(view->instance))});
  }
  watch_.observe(subjects_);
  for (verify::Finding& finding : watch_.inspect(subjects_, std::exchange(letters_, {}))) {
    found_.try_emplace(finding.flaw, std::move(finding.message));
  }
}

std::optional<std::string> FlawFinder::find(model::Flaw flaw, const std::vector<MessagePointer>& inTransit) const {
  if (flaw != model::Flaw::DeadEnd) {
    const auto found = found_.find(flaw);
    return found != found_.end() ? std::optional{found->second} : std::nullopt;
  }
  std::vector<verify::Member> members;
  for (const HostedSaga* saga : suite_.sagas()) members.push_back({&saga->plan, saga->program});
  return verify::findDeadEnd(suite_.compilation(), members, subjects_, inTransit, simulation_.now());
}

}  // namespace skald::scenario
