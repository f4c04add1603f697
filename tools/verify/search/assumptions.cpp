#include "tools/verify/search/assumptions.hpp"

#include <algorithm>
#include <array>

#include "compiler/lower/emit_bytecode.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/failure.hpp"
#include "runtime/core/json.hpp"

namespace skald::verify {
namespace {

struct NoInstance {};

class AssumingContext final : public Context {
 public:
  AssumingContext(const Program& copy, const Program& original, const Message& message, const Instance* instance,
                  Instant now)
      : copy_{copy}, original_{original}, message_{message}, instance_{instance}, now_{now} {}

  const Value& key() override { return instance().key; }
  const Value& slot(SlotId slot) override { return instance().data[slot.index]; }
  Instant now() override { return now_; }
  Value meta(MetaField field) override {
    if (field == MetaField::Time) return Value::timestamp(now_);
    if (field == MetaField::Headers) return Value::collection(Kind::Map);
    return Value::string(field == MetaField::Id ? message_.id : message_.actor);
  }
  bool inState(StateId state) override {
    return instance_ != nullptr && std::ranges::count(instance_->active, state, &ActiveState::state) > 0;
  }
  bool succeeded(MessageId command) override { return tally(command).succeeded; }
  bool undone(MessageId command) override { return tally(command).undone; }

 private:
  [[nodiscard]] const Instance& instance() const { return instance_ != nullptr ? *instance_ : throw NoInstance{}; }

  [[nodiscard]] Tally tally(MessageId command) const {
    if (instance_ == nullptr) return {};
    for (const Tally& each : instance_->tallies) {
      if (original_.messages[each.command].wireName == copy_.messages[command].wireName) return each;
    }
    return {};
  }

  const Program& copy_;
  const Program& original_;
  const Message& message_;
  const Instance* instance_;
  Instant now_;
};

}  // namespace

Assumptions::Assumptions(const compiler::Compilation& compilation, const Member& member)
    : original_{member.program.get()} {
  if (member.plan->saga->assumptions.empty()) return;
  model::Saga copy = *member.plan->saga;
  const auto own = static_cast<std::ptrdiff_t>(copy.starts.size());
  for (const model::Assumption& line : copy.assumptions) {
    copy.starts.push_back({.span = line.span, .trigger = line.trigger, .guard = line.condition});
  }
  program_ = compiler::emitBytecode(compilation, compiler::planSaga(compilation, copy)).value();
  lines_.assign(program_.starts.begin() + own, program_.starts.end());
}

bool Assumptions::concern(std::string_view wireName) const {
  return std::ranges::any_of(
      lines_, [&](const Item& line) { return program_.messages[line.messages.front()].wireName == wireName; });
}

bool Assumptions::allow(const Message& message, const Instance* instance, Instant now) const {
  return std::ranges::all_of(lines_, [&](const Item& line) {
    const MessageType& type = program_.messages[line.messages.front()];
    if (type.wireName != message.type) return true;
    Result<Value> payload = decodeJson(program_, type.shape, message.data);
    if (!payload) return true;
    try {
      AssumingContext context{program_, *original_, message, instance, now};
      std::array arguments{std::move(*payload), Value{}};
      return run(program_, *line.guard, arguments, context).asBool();
    } catch (const NoInstance&) {
      return true;
    } catch (const Failure&) {
      return true;  // a line that cannot be computed rules nothing out
    }
  });
}

}  // namespace skald::verify
