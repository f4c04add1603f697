#include "runtime/core/markers.hpp"

#include <doctest/doctest.h>

#include <map>

#include "tests/support/seeds.hpp"

namespace skald::testing {

TEST_CASE("copies of markers that go separate ways each find their own") {
  forSeeds(10, [](std::mt19937_64& random) {
    std::vector<std::pair<Markers, std::map<std::string, std::uint64_t>>> copies(3);
    for (std::uint64_t round = 0; round < 2000; ++round) {
      auto& [markers, revisions] = copies[random() % copies.size()];
      const std::string id = "m-" + std::to_string(random() % 150);
      const std::optional<Marker> found = markers.find(id);
      REQUIRE(found.has_value() == revisions.contains(id));
      if (found) REQUIRE(found->revision == revisions.at(id));

      const std::uint64_t dice = random() % 40;
      if (dice == 0) {
        copies[random() % copies.size()] = {markers, revisions};
      } else if (dice == 1) {
        markers = Markers{markers.log()};
      } else if (dice < 8) {
        markers.erase(id);
        revisions.erase(id);
      } else {
        markers.set(id, {.revision = revisions[id] = round});
      }
      REQUIRE(markers.size() == revisions.size());
    }
  });
}

}  // namespace skald::testing
