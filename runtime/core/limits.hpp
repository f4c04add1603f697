#pragma once

#include <cstddef>
#include <cstdint>

namespace skald::limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;

inline constexpr std::size_t messageBytes = 8 * mebibyte;  // the data of one message as JSON, and any one string
inline constexpr std::size_t valueBytes = 64 * mebibyte;   // the weight of one value, and of an instance's data
inline constexpr std::size_t stepOutputBytes = 128 * mebibyte;
inline constexpr std::size_t nesting = 64;    // of JSON, values, states and function calls
inline constexpr std::size_t keyBytes = 512;  // a key, an indexed value or a message id
inline constexpr std::size_t headers = 100;   // of one message
inline constexpr std::size_t headerBytes = 8192;
inline constexpr std::uint64_t iterationsPerStep = 20'000'000;
inline constexpr std::uint32_t registers = 65'536;  // of one function
inline constexpr std::uint32_t transitionsPerStep = 10'000;
inline constexpr std::size_t deferredMessages = 100'000;  // for one instance or missing value
inline constexpr std::size_t deferredBytes = 128 * mebibyte;

}  // namespace skald::limits
