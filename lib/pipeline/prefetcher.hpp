#pragma once

#include <condition_variable>
#include <deque>

#include "fs/extents.hpp"
#include "fs/mapping.hpp"
#include "pipeline/thread_group.hpp"

namespace fhash {

/// Brings stretches of cold files into the page cache while the lanes hash what came before.
///
/// Only a fault brings huge folios, which cost a tenth of the CPU time of what POSIX_FADV_WILLNEED
/// brings. But a fault waits for the disk, so a few threads take the faults here.
class Prefetcher {
public:
    ~Prefetcher();

    /// True if the stretch seems to be cached already. It holds no hole. Safe from any thread.
    bool fetch(const OpenFile& file, Range range);

private:
    void work();

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Mapping> wanted_;
    bool stops_ = false;
    ThreadGroup threads_{[this](std::size_t) { work(); }};
};

}  // namespace fhash
