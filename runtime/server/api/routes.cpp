#include "runtime/server/api/routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "runtime/core/json.hpp"

namespace skald::server {

void Routed::allowParameters(const std::vector<std::string_view>& names) const {
  for (const auto& [name, value] : target.query) {
    if (std::ranges::find(names, name) != names.end()) continue;
    throw Refused{
        {"invalid_query", fmt::format("`{}` is not a parameter here; there are: {}", name, fmt::join(names, ", "))}};
  }
}

PageRequest Routed::page(const std::vector<std::string_view>& others) const {
  constexpr std::size_t longestPage = 1000;
  std::vector<std::string_view> names = others;
  names.insert(names.end(), {"limit", "after"});
  allowParameters(names);

  PageRequest page{.after = target.parameter("after")};
  if (const std::string limit = target.parameter("limit"); !limit.empty()) {
    const auto [end, error] = std::from_chars(limit.data(), limit.data() + limit.size(), page.limit);
    if (error != std::errc{} || end != limit.data() + limit.size() || page.limit == 0) {
      throw Refused{{"invalid_query", "`limit` must be a whole number, 1 or more"}};
    }
  }
  page.limit = std::min(page.limit, longestPage);
  return page;
}

PageRequest Routed::orderedPage(std::vector<std::string_view> others) const {
  others.emplace_back("order");
  PageRequest request = page(others);
  const std::string order = foldName(target.parameter("order"));
  request.newestFirst = order == "newest";
  if (request.newestFirst || order.empty() || order == "oldest") return request;
  throw Refused{{"invalid_query", "`order` must be oldest or newest"}};
}

}  // namespace skald::server
