#include "tools/verify/search/values.hpp"

#include <algorithm>

#include "runtime/core/failure.hpp"
#include "runtime/core/operations.hpp"

namespace skald::verify {
namespace {

constexpr unsigned deepestRecord = 6;
constexpr std::size_t mostConstants = 12;

void addOnce(std::vector<Value>& values, Value value) {
  if (std::ranges::find(values, value) == values.end()) values.push_back(std::move(value));
}

std::optional<Value> asKind(Kind kind, const Value& value) {
  if (value.kind() == kind) return value;
  if (!value.isNumber()) return std::nullopt;
  if (kind == Kind::Decimal) return Value::decimal(value.asDecimal());
  const auto whole = kind == Kind::Int ? value.asDecimal().round(0).exactInt() : std::nullopt;
  return whole ? std::optional{Value::integer(*whole)} : std::nullopt;
}

/// The step to a neighbour, or `none` for a kind that has no order worth testing.
Value unitOf(const Value& value) {
  switch (value.kind()) {
    case Kind::Int: return Value::integer(1);
    case Kind::Decimal: return Value::decimal({1, std::max<std::uint8_t>(value.asDecimal().scale(), 2)});
    case Kind::Duration:
    case Kind::Timestamp: return Value::duration(std::chrono::seconds{1});
    default: return {};
  }
}

void addWithNeighbours(std::vector<Value>& values, const Value& value, bool ordered) {
  addOnce(values, value);
  const Value unit = unitOf(value);
  if (unit.isNone()) return;
  const auto addIfInRange = [&](Value (*operation)(const Value&, const Value&)) {
    try {
      addOnce(values, operation(value, unit));
    } catch (const Failure&) {
      return;
    }
  };
  addIfInRange(add);
  if (ordered) addIfInRange(subtract);
}

/// The first or second of the values that need no reason.
Value plainValue(Kind kind, const Kinship& kinship, const std::string& label, unsigned which) {
  switch (kind) {
    case Kind::Bool: return Value::boolean(which == 0);
    case Kind::Int: return Value::integer(which + 1);
    case Kind::Decimal: return Value::decimal(which + 1);
    case Kind::Uuid: return Value::uuid({plainUuidHigh, (std::uint64_t{1} << 63U) + which + 1});
    case Kind::Timestamp: return Value::timestamp(startOfTime + std::chrono::days{which + 1});
    case Kind::Duration: return Value::duration(std::chrono::hours{which == 0 ? 1 : 240});
    case Kind::Json: return Value::json("{}");
    case Kind::Enum: return Value::enumCase(0);
    default: break;
  }
  if (kinship.has(Kinship::Zone)) return Value::string("Europe/Oslo");
  if (kinship.has(Kinship::TimeOfDay)) return Value::string("09:00");
  if (kinship.has(Kinship::Parsed) && which == 0) return Value::string("1");
  // Places that meet must be able to be equal, so a slot that they share names them all.
  const std::string_view name = kinship.slots.empty() ? label : kinship.slots.front();
  return Value::string(name.substr(name.find(':') + 1), which == 0 ? "-1" : "-2");
}

/// Every combination if there are at most `most`, else each value of each part at least once.
std::vector<std::vector<Value>> combinations(const std::vector<std::vector<Value>>& parts, std::size_t most) {
  std::size_t count = 1;
  std::size_t widest = 1;
  for (const std::vector<Value>& part : parts) {
    count = std::min(count * part.size(), most + 1);
    widest = std::max(widest, part.size());
  }
  std::vector<std::vector<Value>> rows;
  const auto addRow = [&](auto choose) {
    std::vector<Value> row;
    row.reserve(parts.size());
    for (std::size_t part = 0; part < parts.size(); ++part)
      row.push_back(parts[part][choose(part) % parts[part].size()]);
    if (count <= most || std::ranges::find(rows, row) == rows.end()) rows.push_back(std::move(row));
  };
  for (std::size_t number = 0; number < count && count <= most; ++number) {
    std::size_t rest = number;
    addRow([&](std::size_t part) { return std::exchange(rest, rest / parts[part].size()); });
  }
  if (count <= most) return rows;
  for (std::size_t choice = 0; choice < widest; ++choice) addRow([&](std::size_t) { return choice; });
  for (std::size_t choice = 1; choice < widest; ++choice) {
    for (std::size_t varied = 0; varied < parts.size() && rows.size() < most; ++varied) {
      addRow([&](std::size_t part) { return part == varied ? choice : 0; });
    }
  }
  return rows;
}

}  // namespace

Domain::Domain(const Setting& setting, MessageId message) : kind_{Kind::Record}, bounds_{setting.bounds} {
  addFields(setting, setting.program.types[setting.program.messages[message].shape], {});
  settle();
}

Domain::Domain(const Usage& usage)
    : kind_{Kind::String}, kinship_{&usage.kinshipOf(Usage::actor)}, matters_{usage.matters(Usage::actor)} {
  followsData_ = matters_ && kinship_->has(Kinship::Compared);
  if (matters_) chooseScalars({Kind::String}, {.label = "actor"}, std::nullopt);
  if (!matters_) values_.push_back(Value::string(""));
  settle();
}

Domain::Domain(const Setting& setting, TypeId id, const Spot& spot, const std::optional<Value>& fallback)
    : kinship_{&setting.usage.kinshipOf(spot.place)},
      matters_{setting.usage.matters(spot.place)},
      bounds_{setting.bounds} {
  const Type& type = setting.program.types[id];
  kind_ = type.kind;
  optional_ = type.optional;
  const Spot inside{spot.place, spot.label, true, spot.depth};
  if (spot.depth > deepestRecord && (optional_ || kind_ >= Kind::List)) {
    values_.push_back(optional_ ? Value{} : Value::collection(kind_));
    fixed_ = true;
    return;
  }
  if (kind_ == Kind::Record) {
    addFields(setting, type, spot);
  } else if (kind_ >= Kind::List) {
    if (kind_ == Kind::Map) parts_.push_back(Domain{setting, type.key, inside, std::nullopt});
    parts_.push_back(Domain{setting, type.element, inside, std::nullopt});
  } else {
    followsData_ = setting.followsData && matters_ && kinship_->has(Kinship::Compared) && kind_ != Kind::Bool &&
                   kind_ != Kind::Enum && !kinship_->slots.empty();
    chooseScalars(type, spot, fallback);
  }
  settle();
}

void Domain::addFields(const Setting& setting, const Type& type, const Spot& spot) {
  for (const Field& field : type.fields) {
    const Spot inner{Usage::fieldName(type.name, field.name), field.name, spot.inCollection, spot.depth + 1};
    parts_.push_back(Domain{setting, field.type, inner, field.fallback});
  }
}

void Domain::settle() {
  if (followsData_ || (kind_ == Kind::Timestamp && matters_) || !std::ranges::all_of(parts_, &Domain::isFixed)) return;
  values_ = compute({});
  fixed_ = true;
}

void Domain::chooseScalars(const Type& type, const Spot& spot, const std::optional<Value>& fallback) {
  const Kinship& kinship = *kinship_;
  if (matters_ && kind_ == Kind::Enum) {
    for (std::uint32_t index = 0; index < type.fields.size(); ++index) values_.push_back(Value::enumCase(index));
    return;
  }
  const bool isName = kind_ == Kind::String || kind_ == Kind::Uuid || kinship.has(Kinship::Key);
  const bool varies = isName ? matters_ && (kinship.has(Kinship::Compared | Kinship::Parsed) || spot.inCollection)
                             : matters_ || (kinship.has(Kinship::Arithmetic) && kind_ != Kind::Timestamp);
  const std::size_t wanted = varies && kind_ != Kind::Json ? 2 : 1;
  if (kind_ == Kind::Timestamp && matters_) return;
  if (fallback && !fallback->isNone()) values_.push_back(*fallback);
  for (const Value& datum : kinship.testData) {
    const auto value = kind_ == Kind::Enum ? std::nullopt : asKind(kind_, datum);
    if (value && values_.size() < wanted) addOnce(values_, *value);
  }
  for (unsigned which = 0; which < 2 && values_.size() < wanted; ++which) {
    addOnce(values_, plainValue(kind_, kinship, spot.label, which));
  }
  if (!matters_) return;
  if (kind_ == Kind::String && kinship.has(Kinship::Measured) && !kinship.has(Kinship::Key)) {
    addOnce(values_, Value::string(""));
  }
  if (const auto zero = asKind(kind_, Value::integer(0)); zero && kinship.has(Kinship::Delicate)) {
    addOnce(values_, *zero);
  }
  if (!kinship.has(Kinship::Compared | Kinship::Correlated) || kind_ == Kind::Bool) return;
  std::vector<Value> constants;
  for (const Value& constant : kinship.constants) {
    const auto value = asKind(kind_, constant);
    if (value && constants.size() < std::max<std::size_t>(mostConstants, bounds_.values)) addOnce(constants, *value);
  }
  for (const Value& constant : constants) addWithNeighbours(values_, constant, kinship.has(Kinship::Ordered));
}

std::vector<Value> Domain::values(const Scene& scene) const { return fixed_ ? values_ : compute(scene); }

std::vector<Value> Domain::compute(const Scene& scene) const {
  std::vector<Value> values = kind_ == Kind::Record ? records(scene)
                              : kind_ >= Kind::List ? collections(scene)
                                                    : scalars(scene);
  if (optional_ && matters_) values.emplace_back();
  return values;
}

std::vector<Value> Domain::scalars(const Scene& scene) const {
  std::vector<Value> values = values_;
  if (kind_ == Kind::Timestamp && matters_) {
    using std::chrono::days;
    for (const days offset : {days{1}, days{-1}, days{400}}) addOnce(values, Value::timestamp(scene.now + offset));
    for (const Value& constant : kinship_->constants) {
      if (!kinship_->has(Kinship::Compared)) break;
      if (constant.kind() == Kind::Timestamp) addWithNeighbours(values, constant, true);
      if (constant.kind() != Kind::Duration) continue;
      for (const Instant moment : {scene.now + constant.asDuration(), scene.now - constant.asDuration()}) {
        if (inRange(moment)) addWithNeighbours(values, Value::timestamp(moment), true);
      }
    }
  }
  if (!followsData_) return values;
  const auto addHeld = [&](const Value& held) {
    const auto value = asKind(kind_, held);
    if (value) addWithNeighbours(values, *value, kinship_->has(Kinship::Ordered));
  };
  for (const Subject& subject : scene.subjects) {
    if (!isLive(subject.instance->status())) continue;
    const Program& program = subject.program();
    for (const Slot& slot : program.slots) {
      const bool isKin = std::ranges::any_of(kinship_->slots, [&](std::string_view name) {
        return name.size() == program.saga.size() + slot.name.size() + 1 && name.starts_with(program.saga) &&
               name.ends_with(slot.name);
      });
      if (!isKin) continue;
      const Value& held = subject.instance->data[program.slots.idOf(slot).index];
      addHeld(held);
      for (std::size_t item = 0; held.isCollection() && item < std::min<std::size_t>(held.size(), bounds_.values);
           ++item) {
        addHeld(held.item(static_cast<std::int64_t>(item)));
      }
    }
  }
  return values;
}

std::vector<Value> Domain::records(const Scene& scene) const {
  std::vector<std::vector<Value>> fields;
  fields.reserve(parts_.size());
  for (const Domain& part : parts_) fields.push_back(part.values(scene));
  std::vector<Value> values;
  for (std::vector<Value>& row : combinations(fields, bounds_.values)) values.push_back(Value::record(std::move(row)));
  return values;
}

std::vector<Value> Domain::collections(const Scene& scene) const {
  const std::vector<Value> elements = parts_.front().values(scene);
  const std::vector<Value> mapped = parts_.back().values(scene);
  const auto collect = [&](std::size_t first, std::size_t stride, std::size_t size) {
    Value collection = Value::collection(kind_);
    for (std::size_t item = 0; item < size; ++item) {
      const std::size_t position = first + item * stride;
      if (kind_ == Kind::Map) {
        collection.put(elements[position % elements.size()], mapped[position % mapped.size()]);
      } else {
        collection.add(elements[position % elements.size()]);
      }
    }
    return collection;
  };
  if (!matters_) return {collect(0, 1, std::min(bounds_.items, 1U))};
  std::vector<Value> values;
  const std::size_t choices = std::max(elements.size(), mapped.size());
  for (std::size_t size = 1; size <= bounds_.items; ++size) {
    // Neighbours first, then other pairings, and last the same element again and again.
    const std::size_t before = values.size();
    for (std::size_t stride = 1; stride < choices + (size == 1 ? 1 : 0); ++stride) {
      for (std::size_t first = 0; first < choices && (stride == 1 || values.size() - before < bounds_.values / 4);
           ++first) {
        addOnce(values, collect(first, stride, size));
      }
      if (size == 1) break;
    }
    addOnce(values, collect(0, 0, size));
  }
  addOnce(values, Value::collection(kind_));
  return values;
}

}  // namespace skald::verify
