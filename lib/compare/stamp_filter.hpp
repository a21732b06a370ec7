#pragma once

#include <vector>

#include "entry/source.hpp"

namespace fhash {

/// Tells, in fixed memory, how many records have a file's size and mtime. It may say yes wrongly,
/// but never no.
class StampFilter {
public:
    explicit StampFilter(EntrySource& records);

    bool may_have_one(const Entry& found) const { return may_hold(once_, found); }
    bool may_have_several(const Entry& found) const { return may_hold(twice_, found); }

private:
    static bool may_hold(const std::vector<bool>& bits, const Entry& found);

    std::vector<bool> once_;
    std::vector<bool> twice_;
};

}  // namespace fhash
