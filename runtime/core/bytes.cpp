#include "runtime/core/bytes.hpp"

#include <boost/container/small_vector.hpp>

#include <cstring>

#include "runtime/core/failure.hpp"
#include "runtime/core/limits.hpp"

namespace skald {

void ByteWriter::value(const Value& value) {
  number(static_cast<std::uint64_t>(value.kind()));
  switch (value.kind()) {
    case Kind::None: return;
    case Kind::Bool: return number(value.asBool() ? 1 : 0);
    case Kind::Int: return signedNumber(value.asInt());
    case Kind::Decimal: return decimal(value.asDecimal());
    case Kind::String:
    case Kind::Json: return text(value.asText());
    case Kind::Uuid: word(value.asUuid().high); return word(value.asUuid().low);
    case Kind::Timestamp: return signedNumber(value.asTimestamp().time_since_epoch().count());
    case Kind::Duration: return signedNumber(value.asDuration().count());
    case Kind::Enum: return number(value.asEnumCase());
    case Kind::Record:
      number(value.fields().size());
      for (const Value& field : value.fields()) this->value(field);
      return;
    case Kind::List:
    case Kind::Set:
    case Kind::Map:
      number(value.size());
      for (const auto& entry : value.entries()) {
        this->value(value.itemIn(entry));
        if (value.kind() == Kind::Map) this->value(entry.value);
      }
      return;
  }
}

// The low half is signed, so that the high half is zero for all but the largest coefficients.
void ByteWriter::decimal(const Decimal& value) {
  const auto low = static_cast<std::int64_t>(value.coefficient());
  number(value.scale());
  signedNumber(low);
  signedNumber(static_cast<std::int64_t>((value.coefficient() - low) >> 64U));
}

Decimal ByteReader::decimal() {
  const auto scale = static_cast<std::uint8_t>(numberUpTo(Decimal::maxScale));
  const std::int64_t low = signedNumber();
  Decimal::Coefficient coefficient = Decimal::Coefficient{signedNumber()} << 64U;
  const bool overflows = __builtin_add_overflow(coefficient, low, &coefficient);
  const Decimal result{coefficient, scale};
  if (overflows || !result.isValid()) throw CorruptBytes{"a decimal has too many digits"};
  return result;
}

std::string_view ByteReader::take(std::size_t bytes) {
  if (bytes > rest_.size()) throw CorruptBytes{"the data ends too early"};
  const std::string_view taken = rest_.substr(0, bytes);
  rest_.remove_prefix(bytes);
  return taken;
}

std::uint64_t ByteReader::longNumber() {
  std::uint64_t value = 0;
  for (std::size_t index = 0; index < rest_.size(); ++index) {
    const std::uint64_t byte = static_cast<unsigned char>(rest_[index]);
    if (index == 9 && byte > 1) throw CorruptBytes{"a number is too long"};
    value |= (byte & 0x7fU) << (7 * index);
    if (byte >= 0x80) continue;
    rest_.remove_prefix(index + 1);
    return value;
  }
  throw CorruptBytes{"the data ends too early"};
}

std::uint64_t ByteReader::numberUpTo(std::uint64_t most) {
  const std::uint64_t value = number();
  if (value > most) throw CorruptBytes{"a number is out of range"};
  return value;
}

std::uint64_t ByteReader::word() {
  std::uint64_t value = 0;
  std::memcpy(&value, take(sizeof value).data(), sizeof value);
  return value;
}

std::size_t ByteReader::count() {
  const std::uint64_t items = number();
  if (items > rest_.size()) throw CorruptBytes{"the data ends too early"};
  return items;
}

Value ByteReader::value() {
  try {
    return valueAt(0);
  } catch (const Failure& failure) {
    throw CorruptBytes{failure.what()};
  }
}

Value ByteReader::valueAt(std::size_t depth) {
  if (depth > limits::nesting) throw CorruptBytes{"a value nests too deeply"};
  const auto kind = static_cast<Kind>(numberUpTo(static_cast<std::uint64_t>(Kind::Map)));
  switch (kind) {
    case Kind::None: return {};
    case Kind::Bool: return Value::boolean(numberUpTo(1) == 1);
    case Kind::Int: return Value::integer(signedNumber());
    case Kind::Decimal: return Value::decimal(decimal());
    case Kind::String: return Value::string(text());
    case Kind::Json: return Value::json(text());
    case Kind::Uuid: return Value::uuid({word(), word()});
    case Kind::Timestamp: return Value::timestamp(Instant{Duration{signedNumber()}});
    case Kind::Duration: return Value::duration(Duration{signedNumber()});
    case Kind::Enum: return Value::enumCase(static_cast<std::uint32_t>(numberUpTo(UINT32_MAX)));
    case Kind::Record: {
      boost::container::small_vector<Value, 8> fields;
      for (std::size_t left = count(); left > 0; --left) fields.push_back(valueAt(depth + 1));
      return Value::record(std::span{fields.data(), fields.size()});
    }
    default: break;
  }
  Value collection = Value::collection(kind);
  for (std::size_t left = count(); left > 0; --left) {
    Value item = valueAt(depth + 1);
    if (kind == Kind::Map) {
      collection.put(item, valueAt(depth + 1));
    } else {
      collection.add(std::move(item));
    }
  }
  return collection;
}

}  // namespace skald
