#pragma once

#include <doctest/doctest.h>

#include <initializer_list>
#include <random>
#include <string>

#include "runtime/core/failure.hpp"
#include "runtime/core/program.hpp"

namespace skald::testing {

using Random = std::mt19937_64;

inline Value num(std::int64_t number) { return Value::integer(number); }
inline Value dec(std::string_view text) { return Value::decimal(Decimal::parse(text).value()); }
inline Value str(std::string_view text) { return Value::string(text); }
inline Value moment(std::string_view text) { return Value::timestamp(parseInstant(text).value()); }
inline Value lasting(std::string_view text) { return Value::duration(parseDuration(text).value()); }
Value listOf(std::initializer_list<Value> items, Kind kind = Kind::List);

/// The message of the `Failure` that `action` throws.
std::string failureOf(auto action) {
  try {
    static_cast<void>(action());
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "no failure";
}

TypeId addScalar(Program& program, Kind kind, bool optional = false);
TypeId addCollection(Program& program, Kind kind, TypeId element, TypeId key = {});
TypeId addRecord(Program& program, std::string name, std::vector<Field> fields);
/// `enum Tier { Basic, @name("gold-plus") GoldPlus }`
TypeId addTier(Program& program);
/// Instruction `n` is on line `n + 1` of order.saga.
FunctionId addFunction(Program& program, std::uint32_t parameters, std::vector<Instruction> code);

Decimal randomDecimal(Random& random);
TypeId addRandomType(Program& program, Random& random, int depth = 3);
Value randomValue(const Program& program, TypeId type, Random& random);
/// Changes, inserts or removes a few bytes. New ones come from `alphabet`.
void mutate(std::string& bytes, std::string_view alphabet, Random& random);

}  // namespace skald::testing
