#pragma once

#include <map>

#include "entry/rules.hpp"
#include "entry/source.hpp"

namespace fhash {

/// The recorded logs by family. A rotation hands a copy's name on to a younger member.
class LogRecords {
public:
    /// Whether the rules and its name let this file be a copy of a log.
    static bool may_be_copy(const Entry& entry, const Rules& rules);

    /// Only the first call reads them.
    void load(EntrySource& records, const Rules& rules);
    /// The log of this copy, and those of its other copies that were written no earlier. Without an
    /// mtime, all of them.
    std::vector<const Entry*> younger_than(std::string_view copy,
                                           std::optional<Timestamp> written) const;
    /// Whether another file has the name now, with the mode and owner of a younger member.
    bool explain_rights(const Entry& before, const Entry& after) const;

private:
    bool is_loaded_ = false;
    std::map<std::string, Entries> families_;
};

}  // namespace fhash
