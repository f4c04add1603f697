#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "runtime/core/program.hpp"

namespace skald::compiler {

using Register = std::uint32_t;

/// Stores each value once. Equal values that print differently, such as `1.0` and `1.00`, stay apart.
class ConstantPool {
 public:
  std::uint32_t indexOf(const Value& value);
  [[nodiscard]] std::vector<Value> take() { return std::move(values_); }

 private:
  std::vector<Value> values_;
  std::unordered_multimap<std::uint64_t, std::uint32_t> byDigest_;
};

/// Writes the code of one function. Registers are a stack: a `Scope` gives back those taken during its life.
class Assembler {
 public:
  /// The jumps that wait for one position further on.
  using Label = std::vector<std::size_t>;

  /// Also gives the instructions written during its life their place in the source.
  class Scope {
   public:
    Scope(Assembler& code, Place place) : code_{code}, top_{code.top_}, outer_{std::exchange(code.place_, place)} {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      code_.top_ = top_;
      code_.place_ = outer_;
    }

   private:
    Assembler& code_;
    Register top_;
    Place outer_;
  };

  Assembler(Function& function, ConstantPool& constants) : function_{function}, constants_{constants} {
    allocate(function.parameters);
  }

  /// The first of `count` adjacent registers, which may hold anything.
  Register allocate(std::size_t count = 1);
  void emit(Op op, std::uint32_t a = 0, std::uint32_t b = 0, std::uint32_t c = 0);
  void load(Register target, const Value& value) { emit(Op::Constant, target, constants_.indexOf(value)); }
  /// Into a new register.
  Register load(const Value& value);

  void jump(Op op, Label& label, Register b = 0, Register c = 0);
  void land(const Label& label);
  [[nodiscard]] std::uint32_t position() const { return static_cast<std::uint32_t>(function_.code.size()); }

 private:
  Function& function_;
  ConstantPool& constants_;
  Register top_ = 0;
  Place place_;
};

}  // namespace skald::compiler
