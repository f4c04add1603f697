#include "compiler/lower/assembler.hpp"

#include <algorithm>

namespace skald::compiler {

std::uint32_t ConstantPool::indexOf(const Value& value) {
  const std::uint64_t digest = value.digest();
  for (auto [entry, end] = byDigest_.equal_range(digest); entry != end; ++entry) {
    if (values_[entry->second].identicalTo(value)) return entry->second;
  }
  const auto index = static_cast<std::uint32_t>(values_.size());
  values_.push_back(value);
  byDigest_.emplace(digest, index);
  return index;
}

Register Assembler::allocate(std::size_t count) {
  if (count == 0) return 0;
  const Register first = std::exchange(top_, top_ + static_cast<Register>(count));
  function_.registers = std::max(function_.registers, top_);
  return first;
}

void Assembler::emit(Op op, std::uint32_t a, std::uint32_t b, std::uint32_t c) {
  function_.code.push_back({op, a, b, c});
  function_.places.push_back(place_);
}

Register Assembler::load(const Value& value) {
  const Register target = allocate();
  load(target, value);
  return target;
}

void Assembler::jump(Op op, Label& label, Register b, Register c) {
  label.push_back(position());
  emit(op, 0, b, c);
}

void Assembler::land(const Label& label) {
  for (const std::size_t jump : label) function_.code[jump].a = position();
}

}  // namespace skald::compiler
