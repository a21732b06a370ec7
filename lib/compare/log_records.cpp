#include "compare/log_records.hpp"

#include <algorithm>
#include <utility>

#include "base/path.hpp"

namespace fhash {
namespace {

bool is_log(const Entry& entry, const Rules& rules) {
    return entry.is_file() && rules.of(entry.path, false).watch == Watch::growing;
}

std::string live_log_of(std::string_view path) {
    return join_path(parent_path(path), family_name(base_name(path)));
}

}  // namespace

bool LogRecords::may_be_copy(const Entry& entry, const Rules& rules) {
    return is_log(entry, rules) && live_log_of(entry.path) != entry.path;
}

void LogRecords::load(EntrySource& records, const Rules& rules) {
    if (std::exchange(is_loaded_, true)) return;
    records.scan_records([&](const Entry& entry) {
        if (is_log(entry, rules)) families_[live_log_of(entry.path)].push_back(entry);
    });
}

std::vector<const Entry*> LogRecords::younger_than(std::string_view copy,
                                                   std::optional<Timestamp> written) const {
    std::vector<const Entry*> younger;
    const auto family = families_.find(live_log_of(copy));
    if (family == families_.end() || family->first == copy) return younger;
    for (const Entry& member : family->second) {
        if (member.path != copy && (member.path == family->first || member.mtime >= written))
            younger.push_back(&member);
    }
    return younger;
}

bool LogRecords::explain_rights(const Entry& before, const Entry& after) const {
    if (!after.is_file() || before.path != after.path || before.same_size_and_mtime(after))
        return false;
    const auto younger = younger_than(before.path, before.mtime);
    return std::any_of(younger.begin(), younger.end(), [&](const Entry* member) {
        return member->mode == after.mode && member->uid == after.uid && member->gid == after.gid;
    });
}

}  // namespace fhash
