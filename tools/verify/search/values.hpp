#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "tools/verify/search/bounds.hpp"
#include "tools/verify/search/usage.hpp"
#include "tools/verify/search/watch.hpp"

namespace skald::verify {

/// The clock at the start of a search, and of a test.
inline constexpr Instant startOfTime = std::chrono::sys_days{std::chrono::year{2027} / 1 / 4};

/// The first half of the uuids that the search makes up.
inline constexpr std::uint64_t plainUuidHigh = 0x4000;

/// The values to try for one place, which may follow the clock and what the instances hold.
class Domain {
 public:
  struct Setting {
    const Program& program;
    const Usage& usage;
    const Bounds& bounds;
    bool followsData = false;  ///< Whether to try the values of the slots that a field is compared with.
  };
  struct Scene {
    Instant now = startOfTime;
    std::span<const Subject> subjects;
  };

  /// Of the whole of a message.
  Domain(const Setting& setting, MessageId message);
  /// Of the sender's name.
  explicit Domain(const Usage& usage);

  /// Never empty.
  [[nodiscard]] std::vector<Value> values(const Scene& scene) const;
  /// Of a message: one for each field.
  [[nodiscard]] const std::vector<Domain>& parts() const { return parts_; }
  [[nodiscard]] bool isFixed() const { return fixed_; }

 private:
  struct Spot {
    std::string place;
    std::string label;
    bool inCollection = false;
    unsigned depth = 0;
  };

  Domain(const Setting& setting, TypeId type, const Spot& spot, const std::optional<Value>& fallback);
  void addFields(const Setting& setting, const Type& type, const Spot& spot);
  void chooseScalars(const Type& type, const Spot& spot, const std::optional<Value>& fallback);
  void settle();
  [[nodiscard]] std::vector<Value> compute(const Scene& scene) const;
  [[nodiscard]] std::vector<Value> scalars(const Scene& scene) const;
  [[nodiscard]] std::vector<Value> records(const Scene& scene) const;
  [[nodiscard]] std::vector<Value> collections(const Scene& scene) const;

  Kind kind_ = Kind::None;
  const Kinship* kinship_ = nullptr;
  bool matters_ = false;
  bool optional_ = false;
  bool followsData_ = false;
  bool fixed_ = false;
  Bounds bounds_;
  std::vector<Domain> parts_;  // the fields, the element, or the key and the value
  std::vector<Value> values_;  // all if `fixed_`, else those that need no scene
};

}  // namespace skald::verify
