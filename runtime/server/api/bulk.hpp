#pragma once

#include <memory>

#include "runtime/server/api/answers.hpp"
#include "runtime/server/api/paging.hpp"
#include "runtime/server/api/shapes.hpp"

namespace skald::server {

/// Calls `act(item, done)` for each item on one page of a list, and answers with a page of what became of them.
/// `name(json, item)` writes the fields that say which item it is.
template <class T>
void actOnPage(Exchange& exchange, const PageSource<T>& source, const PageRequest& request, const auto& act,
               const auto& name) {
  struct Progress {
    Page<std::pair<T, Receipt>> page;
    std::size_t awaited = 1;
  };
  const auto countDown = [&exchange, name](Progress& progress) {
    if (--progress.awaited > 0) return;
    exchange.respond(pageResponse(progress.page, [&](JsonWriter& json, const std::pair<T, Receipt>& entry) {
      json.object([&] {
        name(json, entry.first);
        writeVerdict(json, entry.second);
      });
    }));
  };
  firstPageWithItems<T>(source, request, [&exchange, act, countDown](Result<Page<T>> page) {
    if (!page) return exchange.respond(problemResponse(page.problem()));
    const auto progress = std::make_shared<Progress>();
    progress->page.next = std::move(page->next);
    progress->awaited += page->items.size();
    for (T& item : page->items) progress->page.items.emplace_back(std::move(item), Receipt{});
    for (auto& entry : progress->page.items) {
      act(entry.first, [progress, countDown, &receipt = entry.second](Result<Receipt> result) {
        receipt = result ? std::move(*result) : refusalReceipt({}, result.problem());
        countDown(*progress);
      });
    }
    countDown(*progress);
  });
}

}  // namespace skald::server
