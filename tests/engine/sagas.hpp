#pragma once

namespace skald::testing {

inline constexpr const char* bookingSaga = R"(
policy twice { delayed 1, backoff 10s }
event Requested { id: string }
event Withdrawn { id: string }
service rooms {
  command Book { id: string } returns Booked { room: int } rejects Full {}
  command Unbook { id: string, room: int? }
}
saga Booking {
  key id: string
  start on Requested { goto Waiting }
  state Waiting {
    call Book { id } undo Unbook { id, room: result?.room } retry twice
    on Booked { goto Confirmed }
    on Full { goto Refused }
    on Withdrawn { compensate to Cancelled }
    after 1h { compensate to Cancelled }
  }
  success Confirmed
  failure Refused
  failure Cancelled
})";

inline constexpr const char* basketSaga = R"(
event Opened { id: string, owner: string }
event Added { id: string, item: decimal }
event Removed { id: string, item: decimal }
event Emptied { id: string }
event Tagged { id: string, tag: string? }
event Scanned { code: string }
event OwnerLeft { owner: string }
saga Basket {
  key id: string
  data {
    owner: string indexed, tag: string? unique, scans: int = 0,
    items: list<decimal>, kinds: set<decimal>, counts: map<string, int>,
  }
  correlate Scanned e by tag == e.code
  correlate OwnerLeft e by owner == e.owner
  start on Opened e { owner = e.owner  goto Open }
  state Open {
    wait forever "it is a test"
    on Added e {
      items.add(e.item)
      kinds.add(e.item)
      counts["${e.item}"] = (counts["${e.item}"] ?? 0) + 1
    }
    on Removed e {
      items.remove(e.item)
      kinds.remove(e.item)
    }
    on Emptied { items = []  kinds = [] }
    on Tagged e { tag = e.tag }
    on Scanned { scans += 1 }
    on OwnerLeft { goto Closed }
  }
  success Closed
})";

}  // namespace skald::testing
