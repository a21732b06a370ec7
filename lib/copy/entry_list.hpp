#pragma once

#include <deque>

#include "entry/entry_spool.hpp"

namespace fhash::copy {

/// Entries in little memory, in the order of adding.
class EntryList {
public:
    void add(const Entry& entry) { handles_.push_back(spool_.add(entry)); }
    std::size_t size() const { return handles_.size(); }
    Entry operator[](std::size_t index) const { return spool_.get(handles_[index]); }

private:
    EntrySpool spool_;
    std::deque<EntrySpool::Handle> handles_;
};

}  // namespace fhash::copy
