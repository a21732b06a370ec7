#pragma once

#include <map>
#include <mutex>

#include "fs/resolver.hpp"

namespace fhash {

/// Tells the disks that have a head to move, on which many streams at once are slower than few.
/// Virtual disks often claim to rotate and yet reward depth, so the claim is checked by timing.
class Disks {
public:
    /// `file` is big. Safe from any thread.
    bool is_cold_and_spinning(const OpenFile& file, bool bypasses_cache);
    bool claims_to_rotate(std::uint64_t device);

private:
    struct Evidence {
        bool claims_to_rotate = false;
        int slow_reads = 0;
        int quick_reads = 0;
    };

    Evidence& evidence_of(std::uint64_t device);

    std::mutex mutex_;
    std::map<std::uint64_t, Evidence> devices_;
};

}  // namespace fhash
