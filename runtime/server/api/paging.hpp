#pragma once

#include <functional>

#include "runtime/engine/store.hpp"

namespace skald::server {

template <class T>
using PageSource = std::function<void(PageRequest, Callback<Page<T>>)>;

/// Asks again while a source gives empty pages, as a store does when few rows match, so that a page is empty only at
/// the end of its list. Each try is a job of its own, between which the store serves others.
template <class T>
void firstPageWithItems(const PageSource<T>& source, const PageRequest& request, Callback<Page<T>> done) {
  source(request, [source, request, done = std::move(done)](Result<Page<T>> page) mutable {
    if (!page || !page->items.empty() || page->next.empty()) return done(std::move(page));
    firstPageWithItems(source, {page->next, request.limit, request.newestFirst}, std::move(done));
  });
}

}  // namespace skald::server
