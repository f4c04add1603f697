#include <fmt/core.h>

#include "runtime/engine/instance_codec.hpp"
#include "tests/engine/harness.hpp"
#include "tests/engine/sagas.hpp"
#include "tests/support/seeds.hpp"

namespace skald::testing {

TEST_CASE("an instance that spills to rows reads back as the one that was kept in memory") {
  forSeeds(6, [](std::mt19937_64& random) {
    const Harness steady{basketSaga};
    const Harness restarting{basketSaga};
    for (int round = 0; round < 400; ++round) {
      const std::uint64_t dice = random() % 200;
      const char* type = round == 0 ? "Opened" : dice == 0 ? "Emptied" : dice < 70 ? "Removed" : "Added";
      // One number in two spellings, which are equal but are not stored alike.
      const std::string data =
          fmt::format(R"({{"id":"a","owner":"ann","item":{}.{}}})", random() % 60, random() % 2 == 0 ? "0" : "00");
      for (const Harness* harness : {&steady, &restarting}) harness->submit({.type = type, .data = data});
      if (random() % 3 == 0) restarting.settle();
      if (random() % 40 != 0) continue;
      restarting.settle();
      restarting->restart();
    }
    restarting.settle();
    restarting->restart();
    CHECK_FALSE(restarting->memory().content().instances.begin()->second.parts.empty());
    for (const char* field : {"items", "kinds", "counts"}) {
      CHECK(restarting.fieldOf({"Basket", "a"}, field) == steady.fieldOf({"Basket", "a"}, field));
    }
  });
}

TEST_CASE("a step on a large instance writes what it changed") {
  const Harness harness{basketSaga};
  harness.send("Opened", R"({"id":"a","owner":"ann"})");
  for (int item = 0; item < 2000; ++item) {
    harness.submit({.type = "Added", .data = fmt::format(R"({{"id":"a","item":{}}})", item)});
  }
  const Instance before = harness->inspect({"Basket", "a"})->instance;
  harness.send("Removed", R"({"id":"a","item":3})");
  std::vector<Part> parts;
  const std::string body = encodeInstance(harness->inspect({"Basket", "a"})->instance, &before, parts);
  CHECK(body.size() < 200);
  CHECK(parts.size() == 3);  // the list's item, the set's member and the message's marker
}

TEST_CASE("a damaged instance is reported and holds up no other") {
  const Harness harness{bookingSaga};
  harness.send("Requested", R"({"id":"a"})");
  harness.send("Requested", R"({"id":"b"})");
  MemoryStore::Content content = harness->memory().content();
  content.instances.begin()->second.row.body.resize(9);
  harness->memory() = MemoryStore{content};
  harness->restart();
  CHECK(harness->inspect({"Booking", "a"}).problem().code == "unreadable_instance");
  harness.advance(std::chrono::hours{3});
  CHECK(harness->inspect({"Booking", "b"})->instance.status() == Status::Compensating);
  CHECK(harness->memory().content().instances.begin()->second.row.body.size() == 9);
}

}  // namespace skald::testing
