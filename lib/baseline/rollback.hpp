#pragma once

#include <map>

#include "baseline/baseline.hpp"

namespace fhash {

/// An earlier generation of a baseline, rebuilt from its history. It holds what has changed since
/// in memory.
class Rollback {
public:
    /// Throws if the history does not reach back so far, or is damaged.
    Rollback(const Baseline& baseline, std::uint64_t generation);

    /// An entry may have more digests than it names.
    const Header& header() const { return header_; }
    /// A file that has been renamed since is given under its new name, unless another had that.
    void follow_renames();
    /// For the entry that `later` is about to give: whether it was any different.
    bool has_changed(const Entry& latest) const { return earlier_.contains(latest.order_key()); }
    /// `later` gives the manifest's entries in order.
    std::optional<Entry> next(const std::function<std::optional<Entry>()>& later);

private:
    struct Earlier {
        std::optional<Entry> entry;
        std::uint64_t changed_in = 0;
    };

    Header header_;
    std::map<std::string, Earlier> earlier_;        // by order key
    std::map<std::string, std::string> old_names_;  // of the renamed files, by their latest
    std::optional<Entry> head_;
};

}  // namespace fhash
