#include "ops/reference_check.hpp"

#include "base/text.hpp"

namespace fhash {

ReferenceCheck::ReferenceCheck(MissingOperand& reference, SourcePlaces& sources)
    : reference_(reference), sources_(sources) {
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

void ReferenceCheck::prepare(Entry& entry, bool wanted) {
    constexpr std::uint64_t most_looks = 1000;
    if (reference_.is_on_disk()) return;
    if (!is_online_ && entry.is_file() && entry.mtime && looks_++ < most_looks) {
        const std::string place = reference_.place_of(entry);
        const auto status = status_of(place);
        is_online_ = status && status->size == entry.size && status->mtime == entry.mtime &&
                     !sources_.has_file(*status, place);
    }
    if (!wanted ||
        !(is_in_source_ || sources_.has_name(reference_.unanchored_name(entry, is_on_their_disk_))))
        return;
    const std::string place = reference_.place_of(entry);
    const auto status = status_of(place);
    entry = {.path = std::move(entry.path), .location = {place}};
    may_be_of_source_ = true;
    if (!is_own(place, status) && status && status->type == FileType::file)
        entry.access = Access::listed;
}

ReferenceCheck::Worth ReferenceCheck::worth_of(const Entry& entry,
                                               const std::optional<FileStatus>& read) {
    const std::string place = reference_.place_of(entry);
    const auto status = read ? *read : status_of(place);
    if (is_own(place, status) || is_kept_by_repair(place)) return Worth::nothing;
    if (!status || status->size != entry.size.value_or(status->size)) {
        ++claims_;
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
               "elsewhere";
    if (is_online_ && claims_ > 0)
        return reference_.name() + ": its tree is here, but no longer has " +
               counted(claims_, "file") + " as recorded; 'fhash verify' tells more";
    return "";
}

void ReferenceCheck::warn(const Notify& notify) const {
    const auto say = [&](const std::string& text) {
        notify(Severity::warning, reference_.name() + ": " + text);
    };
    if (claims_ > 0 && is_on_their_disk_ && doubt().empty())
        say("is taken at its word; make sure that it is no record of a source under an earlier "
            "name");
    if (own_files_ > 0)
        say(counted(own_files_, "file") + " in it cannot count, being part of a source itself");
    if (shares_device_)
        say("its copies are on the file system of a source, and wiping that would destroy both");
}

}  // namespace fhash
