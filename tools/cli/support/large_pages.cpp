#include "tools/cli/support/large_pages.hpp"

#ifdef SKALD_WITH_MIMALLOC
#include <mimalloc.h>
#endif

#include <future>

namespace skald::cli {

void onLargePages(const std::function<void()>& work) {
#ifdef SKALD_WITH_MIMALLOC
  mi_option_enable(mi_option_large_os_pages);
#endif
  // This thread already has its heap.
  std::async(std::launch::async, work).get();
}

}  // namespace skald::cli
