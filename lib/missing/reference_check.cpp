#include "missing/reference_check.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/text.hpp"
#include "compare/mtimes.hpp"

namespace fhash {
namespace {

constexpr const char* way_out = ". If it is of another disk, give it with --offline";

/// Never for a list, which has no mtimes.
bool is_as_recorded(const FileStatus& status, const Entry& entry) {
    return status.type == FileType::file && status.size == entry.size && entry.mtime &&
           is_same_moment(status.mtime, *entry.mtime);
}

}  // namespace

ReferenceCheck::ReferenceCheck(MissingOperand& reference, SourcePlaces& sources)
    : reference_(reference), sources_(sources), is_here_(reference.has_occupied_folder()) {
    const std::string record = reference.location();
    if (const auto status = status_of(record)) {
        is_in_source_ = sources.has_folder_of(record);
        is_on_their_disk_ = sources.is_on_their_device(*status);
    }
}

bool ReferenceCheck::is_own(const std::string& place, const Result<FileStatus>& status) {
    const bool own = (!reference_.is_on_disk() && sources_.has_path(place)) ||
                     (status ? sources_.has_file(*status, place) : sources_.has_folder_of(place));
    own_files_ += own ? 1 : 0;
    return own;
}

bool ReferenceCheck::may_be_of_source(const Entry& entry) {
    const auto names = reference_.unanchored_names(entry, is_on_their_disk_);
    return is_in_source_ || std::any_of(names.begin(), names.end(), [&](const std::string& name) {
               return sources_.has_name(name);
           });
}

void ReferenceCheck::prepare(Entry& entry, bool wanted) {
    if (reference_.is_on_disk() || reference_.is_offline || !entry.is_file() ||
        (is_here_ && !wanted))
        return;
    const std::string place = reference_.place_of(entry);
    const auto status = status_at(AT_FDCWD, place.c_str(), reference_.follows_links());
    if (status) is_here_ = true;
    if (!wanted) return;
    if (may_be_of_source(entry)) {
        may_be_of_source_ = true;
    } else if (!status || is_as_recorded(*status, entry)) {
        return;
    }
    const bool is_changed = status && entry.mtime && !is_as_recorded(*status, entry);
    entry = {.path = std::move(entry.path), .location = {place}};
    if (is_own(place, status) || !status) return;
    unconfirmed_ += is_changed ? 1 : 0;
    if (status->type == FileType::file) entry.access = Access::listed;
}

ReferenceCheck::Worth ReferenceCheck::worth_of(const Entry& entry,
                                               const std::optional<FileStatus>& read) {
    const std::string place = reference_.place_of(entry);
    if (reference_.is_offline) return is_kept_by_repair(place) ? Worth::nothing : Worth::copy;
    const auto status = read ? *read : status_of(place);
    if (is_own(place, status) || is_kept_by_repair(place)) return Worth::nothing;
    if (!status) {
        ++unconfirmed_;
        return Worth::claim;
    }
    shares_device_ |= sources_.is_on_their_device(*status);
    return Worth::copy;
}

std::string ReferenceCheck::doubt() const {
    if (may_be_of_source_)
        return reference_.name() +
               (is_in_source_ ? ": is kept inside a source"
                              : ": has the names of a source's files") +
               ", and may be a record of that source; so it holds only what could be found "
               "elsewhere" +
               way_out;
    if (is_here_ && unconfirmed_ > 0)
        return reference_.name() + ": its tree is here, but no longer has " +
               counted(unconfirmed_, "file") + " as recorded, as 'fhash verify' shows" + way_out;
    return "";
}

void ReferenceCheck::warn(const Notify& notify) const {
    const auto say = [&](const std::string& text) {
        notify(Severity::warning, reference_.name() + ": " + text);
    };
    if (unconfirmed_ > 0 && is_on_their_disk_ && doubt().empty())
        say("is taken at its word; make sure that it is no record of a source under an earlier "
            "name");
    if (own_files_ > 0)
        say(counted(own_files_, "file") + " in it cannot count, being part of a source itself" +
            (reference_.is_on_disk() ? "" : way_out));
    if (shares_device_)
        say("its copies are on the file system of a source, and wiping that would destroy both");
}

}  // namespace fhash
