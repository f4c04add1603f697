#include "runtime/core/context.hpp"

#include <fmt/core.h>

#include "runtime/core/failure.hpp"

namespace skald {
namespace {

[[noreturn]] void failWithoutInstance(std::string_view what) {
  throw Failure{fmt::format("{} cannot be used here, where there is no instance", what)};
}

}  // namespace

const Value& Context::key() { failWithoutInstance("the key"); }
const Value& Context::slot(SlotId /*slot*/) { failWithoutInstance("data"); }
Value& Context::editSlot(SlotId /*slot*/) { failWithoutInstance("data"); }
Instant Context::now() { failWithoutInstance("`now`"); }
Uuid Context::newId() { failWithoutInstance("`newId()`"); }
Value Context::meta(MetaField /*field*/) { failWithoutInstance("`meta`"); }
bool Context::inState(StateId /*state*/) { failWithoutInstance("`in()`"); }
bool Context::succeeded(MessageId /*command*/) { failWithoutInstance("`succeeded()`"); }
bool Context::undone(MessageId /*command*/) { failWithoutInstance("`undone()`"); }

void Context::publish(MessageId /*event*/, const Value& /*data*/) { failWithoutInstance("`publish`"); }
void Context::send(MessageId /*command*/, const Value& /*data*/) { failWithoutInstance("`send`"); }
void Context::reply(MessageId /*reply*/, const Value& /*data*/) { failWithoutInstance("`reply`"); }
// NOLINTNEXTLINE(performance-unnecessary-value-param): the override keeps them
void Context::call(SiteId /*site*/, Value /*data*/, Value /*captures*/, const Value& /*limit*/) {
  failWithoutInstance("`call`");
}
void Context::commit() { failWithoutInstance("`commit`"); }

void Context::goTo(StateId /*state*/, const Value& /*reason*/, std::uint32_t /*jump*/) {
  failWithoutInstance("`goto`");
}
void Context::compensate(RollbackId /*rollback*/, const Value& /*reason*/) { failWithoutInstance("`compensate`"); }
void Context::reject(const Value& /*reason*/) { failWithoutInstance("`reject`"); }

void Context::failForEffort() {
  throw Failure{fmt::format("the step took more than {} million iterations", limits::iterationsPerStep / 1'000'000)};
}

}  // namespace skald
