#pragma once

#include <map>

#include "baseline/history.hpp"

namespace fhash {

/// Turns a manifest's entries back into those of an earlier generation. It holds what has changed
/// since in memory.
class Rollback {
public:
    /// Makes `header`, which is that of the file at `manifest`, the earlier one's. Throws if the
    /// history does not reach back so far, or is damaged.
    Rollback(const std::string& manifest, Header& header, std::uint64_t generation);

    /// `later` gives the manifest's entries in order.
    std::optional<Entry> next(const std::function<std::optional<Entry>()>& later);

private:
    struct Earlier {
        std::optional<Entry> entry;
        std::uint64_t changed_in = 0;
    };

    std::map<std::string, Earlier> earlier_;  // by order key
    std::optional<Entry> head_;
};

}  // namespace fhash
