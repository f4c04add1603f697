#pragma once

#include <optional>

#include "runtime/core/input.hpp"
#include "runtime/engine/catalog.hpp"
#include "runtime/engine/records.hpp"

namespace skald {

/// Where in one saga a message is going.
struct Destination {
  Arrival arrival;
  Address address;                 // the instance, or with `lookup` the value's waiting room
  Value key;                       // of the instance
  std::optional<IndexKey> lookup;  // it goes to whichever running instances hold this
};

/// Reads the message with the first version of the saga that it fits, and follows that version's route.
[[nodiscard]] Result<Destination> route(const Catalog::Listener& listener, const MessagePointer& message);

/// Where else instances may be, on versions that correlate the message in another way than the one that gave `first`.
[[nodiscard]] std::vector<Destination> otherRoutes(const Catalog::Listener& listener, const Destination& first);

[[nodiscard]] Problem unknownType(const Catalog& catalog, std::string_view type);

}  // namespace skald
