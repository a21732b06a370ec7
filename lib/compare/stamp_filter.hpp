#pragma once

#include "entry/source.hpp"

namespace fhash {

/// Tells, in fixed memory, whether a file could be a recorded one that has moved and rotted:
/// whether some record has its size and mtime. It may say yes wrongly, but never no.
class StampFilter {
public:
    explicit StampFilter(EntrySource& records);

    bool may_hold(const Entry& found) const;

private:
    std::vector<bool> bits_;
};

}  // namespace fhash
