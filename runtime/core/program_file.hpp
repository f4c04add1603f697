#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/program.hpp"
#include "runtime/core/result.hpp"

namespace skald {

inline constexpr std::uint32_t bytecodeFormat = 1;
inline constexpr std::size_t checksumBytes = 8;

/// A bytecode file: a signature, the format version, the programs and a checksum. The same programs give the same
/// bytes. An attachment, which holds choreographies, follows the programs.
[[nodiscard]] std::string encodePrograms(std::span<const Program> programs, const std::string& attachment = {});
/// Refuses anything that is damaged or that `validate` refuses.
[[nodiscard]] Result<std::vector<Program>> decodePrograms(std::string_view bytes, std::string* attachment = nullptr);
[[nodiscard]] std::vector<std::shared_ptr<const Program>> sharePrograms(std::vector<Program> programs);
[[nodiscard]] bool hasBytecodeSignature(std::string_view bytes);
/// Ends a file with the checksum of all that it holds, in `checksumBytes`.
void appendChecksum(std::string& bytes);

/// Whether the two differ in debug information and fingerprint at most, so that an instance of one is an instance of
/// the other.
[[nodiscard]] bool sameCode(const Program& left, const Program& right);

/// Checks every id, operand, enum and arity, so that no valid program can make the VM, `step` or the JSON codecs
/// touch memory that is not theirs. Values of the wrong kind are left to fail their step.
[[nodiscard]] Result<> validate(const Program& program);

}  // namespace skald
