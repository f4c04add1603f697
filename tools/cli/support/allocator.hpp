#pragma once

#include <functional>

namespace skald::cli {

/// Runs `work` with a heap on 2 MiB pages, where the system has them: the engine's objects are small and far apart.
void onLargePages(const std::function<void()>& work);

}  // namespace skald::cli
