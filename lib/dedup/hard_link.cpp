#include "dedup/hard_link.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <set>

#include "dedup/attributes.hpp"
#include "dedup/held_name.hpp"
#include "fs/output.hpp"

namespace fhash::dedup {
namespace {

std::optional<Error> compare(ReadContext& context, const OpenFile& source, const OpenFile& target) {
    const auto source_attributes = Attributes::of(source);
    if (!source_attributes) return source_attributes.error();
    const auto target_attributes = Attributes::of(target);
    if (!target_attributes) return target_attributes.error();
    if (*source_attributes != *target_attributes)
        return Error{0, target_attributes->difference_from(*source_attributes)};
    return compare_content(context, source, target);
}

std::optional<Error> swap_in_link(const HeldName& source, HeldName& target) {
    const int folder = target.at.folder;
    const std::string temporary = temporary_path_for(target.at.name);
    const DeferInterrupts defer;
    const FolderTimeKeeper keeper(folder);
    std::optional<Error> error = attempt(
        [&] { return linkat(source.at.folder, source.at.name, folder, temporary.c_str(), 0); });
    if (error) return error;
    error = source.check_is_at(folder, temporary);
    if (!error) error = target.check_same_version();
    if (!error)
        return swap_in(
            folder, temporary, target.at.name,
            [&] { return target.check_is_at(folder, temporary); },
            [&] { target.opened.fd = Fd(); });
    if (remove_entry({folder, temporary}))
        error->message += "; " + temporary + " is left beside it";
    return error;
}

}  // namespace

Result<std::size_t> count_names(const File& file, std::span<const Location> other_names) {
    if (other_names.empty()) return std::size_t{1};
    std::set<std::pair<FileId, std::string>> names;
    for (std::size_t i = 0; i <= other_names.size(); ++i) {
        HeldName operand(file, i == 0 ? file.location : other_names[i - 1]);
        if (auto error = operand.open()) return std::move(*error);
        const auto folder = status_at(operand.at.folder, ".", false);
        if (!folder) return folder.error();
        names.emplace(folder->id, operand.at.name);
    }
    return names.size();
}

bool is_at_link_limit(const File& file) {
    const auto opened = Resolver().open(file.location);
    if (!opened) return false;
    const long limit = fpathconf(opened->fd.get(), _PC_LINK_MAX);
    return limit > 0 && opened->status.links >= limit;
}

std::optional<Error> replace_with_link(ReadContext& context, const File& source, const File& target,
                                       const Location& name) {
    HeldName kept(source, source.location);
    HeldName replaced(target, name);
    if (auto error = kept.open()) return error;
    if (auto error = replaced.open()) return error;
    if (!is_unwritten(kept.opened.status, source)) return changed_since_read(source);
    // Already linked: the walk may have reached this name by two paths.
    if (replaced.opened.status.id == source.status.id) return std::nullopt;
    if (!is_unwritten(replaced.opened.status, target)) return changed_since_read(target);

    if (auto error = compare(context, kept.opened, replaced.opened)) return error;
    if (auto error = kept.take_read_lease()) return error;
    if (auto error = replaced.take_read_lease()) return error;
    if (auto error = kept.check_same_version()) return error;
    return swap_in_link(kept, replaced);
}

}  // namespace fhash::dedup
