#include "tools/cli/support/allocator.hpp"

#include <future>

#ifdef SKALD_WITH_MIMALLOC
#include <mimalloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "runtime/core/prefetch.hpp"

// A block was last touched a batch ago, so the next of its size is fetched now. mimalloc leaves the address of that one
// in the block that it gives out; if a release stops doing so, the hint is merely useless.
void* operator new(std::size_t bytes) {  // NOLINT(misc-new-delete-overloads): the usual `delete` frees it
  constexpr std::size_t mostFetched = 1024;
  // Not `mi_new`: some builds of mimalloc leave `delete` to the C library.
  void* const block = std::malloc(std::max(bytes, sizeof(void*)));
  if (block == nullptr) throw std::bad_alloc{};
  skald::prefetchBytes(*static_cast<void* const volatile*>(block), std::min(bytes, mostFetched));
  return block;
}
#endif

namespace skald::cli {

void onLargePages(const std::function<void()>& work) {
#ifdef SKALD_WITH_MIMALLOC
  mi_option_enable(mi_option_large_os_pages);
#if MI_MALLOC_VERSION < 300
  mi_option_set(mi_option_eager_commit_delay, 0);  // or each thread's first 32 MiB would have small pages
#endif
#endif
  // This thread already has its heap.
  std::async(std::launch::async, work).get();
}

}  // namespace skald::cli
