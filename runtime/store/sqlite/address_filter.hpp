#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace skald::sqlite {

/// A Bloom filter over the 63-bit hashes of addresses, which tells most new keys from stored ones without a read.
/// It is filled from the store bit by bit, in the order of the hashes, and answers only for those that it has passed.
class AddressFilter {
 public:
  static constexpr std::uint64_t endOfHashes = std::uint64_t{1} << 63U;

  /// With room for twice that many.
  explicit AddressFilter(std::uint64_t addresses)
      : words_(std::clamp(std::bit_ceil(addresses / (hashesInWord / 2)), fewestWords, mostWords)),
        shift_{63 - std::countr_zero(words_.size())} {}

  void add(std::uint64_t hash) { words_[hash >> shift_] |= bitsOf(hash); }
  /// Says that every stored hash below this one has been added.
  void coverBelow(std::uint64_t hash) { coveredBelow_ = hash; }

  [[nodiscard]] bool mayHave(std::uint64_t hash) const {
    return hash >= coveredBelow_ || (~words_[hash >> shift_] & bitsOf(hash)) == 0;
  }
  [[nodiscard]] std::uint64_t coveredBelow() const { return coveredBelow_; }
  [[nodiscard]] bool isOutgrownBy(std::uint64_t addresses) const {
    return words_.size() < mostWords && addresses > words_.size() * hashesInWord;
  }

 private:
  static constexpr std::uint64_t hashesInWord = 8;  // then one new key in 30 is taken for a stored one
  static constexpr std::uint64_t fewestWords = 1U << 10U;
  static constexpr std::uint64_t mostWords = 1U << 22U;

  static std::uint64_t bitsOf(std::uint64_t hash) {
    std::uint64_t bits = 0;
    for (const unsigned shift : {0U, 6U, 12U, 18U}) bits |= std::uint64_t{1} << (hash >> shift & 63U);
    return bits;
  }

  std::vector<std::uint64_t> words_;
  int shift_;
  std::uint64_t coveredBelow_ = 0;
};

}  // namespace skald::sqlite
