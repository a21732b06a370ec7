// The one place that decides what a difference means.
#pragma once

#include "compare/verdict.hpp"
#include "entry/rules.hpp"

namespace fhash {

class LogRecords;

/// What counts as a difference, beside content, type and link target.
struct Rule {
    bool mode_and_owner = true;
    bool xattrs = true;
    /// Otherwise the records are right whatever their check values say, as when they are signed.
    bool checks_records = true;
    /// They narrow the above, or add to it.
    Rules by_path;
    /// If set, the copy of a log may have the rights that a rotation has brought to its name.
    const LogRecords* logs = nullptr;
};

/// What only one side knows is no difference.
Verdict judge(Pair&& pair, const Rule& rule);

/// Whether two files have the same content, by every digest that they share.
bool same_content(const Entry& a, const Entry& b);

}  // namespace fhash
