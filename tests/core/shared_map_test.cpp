#include "runtime/core/shared_map.hpp"

#include <map>

#include "tests/core/fixtures.hpp"
#include "tests/support/seeds.hpp"

namespace skald::testing {
namespace {

using IntMap = SharedMap<int, int>;

struct MapAndModel {
  IntMap map;
  std::map<int, int> model;

  void change(Random& random, unsigned keys, unsigned erasesInTen) {
    const auto key = static_cast<int>(random() % keys);
    const auto value = static_cast<int>(random() % 1000);
    if (random() % 10 < erasesInTen) {
      REQUIRE(map.erase(key) == (model.erase(key) == 1));
    } else if (int* held = random() % 2 == 0 ? map.edit(key) : nullptr) {
      model.at(key) = *held = value;
    } else {
      map.set(key, model[key] = value);
    }
  }

  [[nodiscard]] bool agree() const {
    auto expected = model.begin();
    std::size_t position = 0;
    for (const auto& [key, value] : map) {
      if (expected == model.end() || *expected++ != std::pair<const int, int>{key, value}) return false;
      if (map.at(position++).key != key) return false;
    }
    return expected == model.end() && map.size() == model.size() &&
           (map.empty() || map.last().key == model.rbegin()->first);
  }
};

std::map<int, int> patched(const MapAndModel& before, const IntMap& after) {
  std::map<int, int> result = before.model;
  int previous = -1;
  bool consistent = true;
  IntMap::diff(before.map, after, [&](int key, const int* old, const int* fresh) {
    consistent = consistent && std::exchange(previous, key) < key &&
                 (old != nullptr ? before.model.at(key) == *old : !before.model.contains(key));
    result.erase(key);
    if (fresh != nullptr) result[key] = *fresh;
  });
  CHECK(consistent);
  return result;
}

}  // namespace

TEST_CASE("a shared map behaves like std::map while it grows and shrinks, and leaves its copies alone") {
  forSeeds(12, [](Random& random) {
    const unsigned keys = std::array{30U, 300U, 2500U}[random() % 3];
    MapAndModel current;
    for (const unsigned erasesInTen : {1U, 1U, 5U, 10U, 10U, 10U, 2U}) {
      const MapAndModel before = current;
      for (auto left = random() % keys * 2; left > 0; --left) current.change(random, keys, erasesInTen);
      REQUIRE(current.agree());
      REQUIRE(before.agree());
      CHECK(patched(before, current.map) == current.model);
      for (int probe = 0; probe < 100; ++probe) {
        const auto key = static_cast<int>(random() % (keys + 2)) - 1;
        const auto* entry = current.map.firstFrom(key);
        const auto expected = current.model.lower_bound(key);
        CHECK((entry != nullptr ? entry->key : -1) == (expected != current.model.end() ? expected->first : -1));
        CHECK(current.map.contains(key) == current.model.contains(key));
      }
    }
  });
}

TEST_CASE("after one change, diff finds it among a few leaves of a large map") {
  IntMap large;
  for (int key = 0; key < 40'000; key += 2) large.set(key, 0);
  forSeeds(300, [&](Random& random) {
    IntMap changed = large;
    const auto target = static_cast<int>(random() % 40'002);
    if (random() % 2 == 0 || !changed.erase(target)) changed.set(target, 1);
    int visited = 0;
    bool found = false;
    IntMap::diff(large, changed, [&](int key, const int* /*old*/, const int* /*fresh*/) {
      ++visited;
      found = found || key == target;
    });
    CHECK(found);
    CHECK(visited <= 100);
  });
}

}  // namespace skald::testing
