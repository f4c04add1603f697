#include "tests/core/fixtures.hpp"

#include <array>

namespace skald::testing {
namespace {

std::int64_t randomBetween(Random& random, Duration least, Duration most) {
  return std::uniform_int_distribution<std::int64_t>{least.count(), most.count()}(random);
}

std::string randomText(Random& random) {
  constexpr std::array<std::string_view, 10> pieces{"a", "order-", "\"", "\\", "\n", "\x01", "é", "😀", " ", {"\0", 1}};
  std::string text;
  for (auto left = random() % 20; left > 0; --left) text += pieces[random() % pieces.size()];
  return text;
}

Value randomCollection(const Program& program, const Type& type, Random& random) {
  Value collection = Value::collection(type.kind);
  for (auto left = random() % (random() % 8 == 0 ? 40 : 4); left > 0; --left) {
    Value item = randomValue(program, type.element, random);
    if (type.kind == Kind::Map) {
      collection.put(randomValue(program, type.key, random), std::move(item));
    } else {
      collection.add(std::move(item));
    }
  }
  return collection;
}

}  // namespace

Value listOf(std::initializer_list<Value> items, Kind kind) {
  Value list = Value::collection(kind);
  for (const Value& item : items) list.add(item);
  return list;
}

TypeId addScalar(Program& program, Kind kind, bool optional) {
  return program.types.add({.kind = kind, .optional = optional});
}

TypeId addCollection(Program& program, Kind kind, TypeId element, TypeId key) {
  return program.types.add({.kind = kind, .key = key, .element = element});
}

TypeId addRecord(Program& program, std::string name, std::vector<Field> fields) {
  for (Field& field : fields) {
    if (field.wireName.empty()) field.wireName = field.name;
  }
  return program.types.add({.kind = Kind::Record, .name = std::move(name), .fields = std::move(fields)});
}

TypeId addTier(Program& program) {
  return program.types.add(
      {.kind = Kind::Enum, .name = "Tier", .fields = {{"Basic", "Basic"}, {"GoldPlus", "gold-plus"}}});
}

FunctionId addFunction(Program& program, std::uint32_t parameters, std::vector<Instruction> code) {
  program.files = {"order.saga"};
  Function function{.parameters = parameters, .registers = 8, .code = std::move(code)};
  for (std::uint32_t line = 1; line <= function.code.size(); ++line) function.places.push_back({0, line});
  return program.functions.add(std::move(function));
}

Decimal randomDecimal(Random& random) {
  // Runs of one digit make the ties and carries that rounding gets wrong.
  const std::string_view digits = std::array{"0123456789", "0123456789", "9", "05", "0001"}[random() % 5];
  Decimal::Coefficient coefficient = 0;
  for (auto left = 1 + random() % Decimal::maxDigits; left > 0; --left) {
    coefficient = coefficient * 10 + (digits[random() % digits.size()] - '0');
  }
  const auto scale = static_cast<std::uint8_t>(random() % std::array{5U, 40U, 101U}[random() % 3]);
  return {random() % 2 == 0 ? coefficient : -coefficient, scale};
}

TypeId addRandomType(Program& program, Random& random, int depth) {
  const auto kind = static_cast<Kind>(depth > 0 && random() % 3 > 0 ? 10 + random() % 4 : 1 + random() % 9);
  TypeId type;
  if (kind == Kind::Record) {
    std::vector<Field> fields;
    for (auto left = random() % 5; left > 0; --left) {
      fields.push_back({.name = "field" + std::to_string(left), .type = addRandomType(program, random, depth - 1)});
    }
    type = addRecord(program, "Record", std::move(fields));
  } else if (kind >= Kind::List) {
    const TypeId element = addRandomType(program, random, depth - 1);
    type = addCollection(program, kind, element, addRandomType(program, random, depth - 2));
  } else {
    type = kind == Kind::Enum ? addTier(program) : addScalar(program, kind);
  }
  program.types[type].optional = random() % 4 == 0;
  return type;
}

Value randomValue(const Program& program, TypeId id, Random& random) {
  const Type& type = program.types[id];
  if (type.optional && random() % 3 == 0) return {};
  switch (type.kind) {
    case Kind::Bool: return Value::boolean(random() % 2 == 0);
    case Kind::Int: {
      const auto bits = static_cast<std::int64_t>(random());
      return num(bits >> (random() % 64));
    }
    case Kind::Decimal: return Value::decimal(randomDecimal(random));
    case Kind::String: return str(randomText(random));
    case Kind::Uuid: return Value::uuid({random(), random()});
    case Kind::Timestamp:
      return Value::timestamp(earliestInstant + Duration{randomBetween(random, {}, longestDuration)});
    case Kind::Duration: return Value::duration(Duration{randomBetween(random, -longestDuration, longestDuration)});
    case Kind::Json: return Value::json(std::array{"1.50", R"({ "a" : [1e400, null] })", R"("\u0041")"}[random() % 3]);
    case Kind::Enum: return Value::enumCase(static_cast<std::uint32_t>(random() % type.fields.size()));
    case Kind::Record: {
      std::vector<Value> fields;
      fields.reserve(type.fields.size());
      for (const Field& field : type.fields) fields.push_back(randomValue(program, field.type, random));
      return Value::record(std::move(fields));
    }
    default: return randomCollection(program, type, random);
  }
}

void mutate(std::string& bytes, std::string_view alphabet, Random& random) {
  for (auto left = 1 + random() % 3; left > 0 && !bytes.empty(); --left) {
    const std::size_t position = random() % bytes.size();
    const char byte = alphabet[random() % alphabet.size()];
    switch (random() % 6) {
      case 0: bytes.erase(position, 1); break;
      case 1: bytes.insert(position, 1, byte); break;
      default: bytes[position] = byte;
    }
  }
}

}  // namespace skald::testing
