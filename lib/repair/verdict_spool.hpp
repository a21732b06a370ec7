#pragma once

#include <deque>

#include "compare/verdict.hpp"
#include "entry/entry_spool.hpp"

namespace fhash::repair {

/// Holds, in little memory, as much of each verdict as it takes to mend and report it.
class VerdictSpool {
public:
    void add(const Verdict& verdict);
    bool empty() const { return slots_.empty(); }
    /// In the order of adding.
    void for_each(const VerdictSink& take) const;

private:
    struct Slot {
        // Of size 0 where there is none.
        EntrySpool::Handle before, after, overwritten, parity_of;
        Status status;
        Changes changes;
        ChangeKind change;
        bool is_respelt;
        bool borrows_record;
    };

    EntrySpool entries_{mib};
    std::deque<Slot> slots_;
};

}  // namespace fhash::repair
