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
    /// The new side was recorded under other rules, which may have left a file unread.
    bool may_lack_content = false;
    /// They narrow the above, or add to it.
    Rules by_path;
    /// If set, the copy of a log may have the rights that a rotation has brought to its name.
    const LogRecords* logs = nullptr;
};

/// What only one side knows is no difference.
Verdict judge(Pair&& pair, const Rule& rule);

inline bool is_device(const Entry& entry) {
    return entry.type == FileType::block_device || entry.type == FileType::char_device;
}

/// Whether two files have the same content, by every digest that they share.
bool same_content(const Entry& a, const Entry& b);

}  // namespace fhash
