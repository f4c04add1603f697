#pragma once

#include "runtime/server/api/paging.hpp"
#include "runtime/server/api/routes.hpp"

namespace skald::server {

struct InstanceQuery {
  InstanceFilter filter;
  PageRequest page;

  [[nodiscard]] PageSource<InstanceRow> source(Store& store) const;
};

/// Adds one parameter's condition. `saga` may be null. Throws `Refused`.
void narrow(InstanceFilter& filter, const Versions* saga, const std::string& name, const std::string& value);

/// From the parameters, and the saga in the path if there is one. Throws `Refused`.
[[nodiscard]] InstanceQuery instanceQueryOf(const Routed& routed);

}  // namespace skald::server
