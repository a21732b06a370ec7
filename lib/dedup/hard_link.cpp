#include "dedup/hard_link.hpp"

#include <unistd.h>

#include <set>

#include "dedup/attributes.hpp"
#include "dedup/same_content.hpp"
#include "fs/guarded_file.hpp"
#include "fs/output.hpp"
#include "fs/page_cache.hpp"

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

/// A program that holds the replaced file open would go on writing to an inode without a name.
/// Where nobody can get a lease, as on NFS, a recent write is the only sign of one.
std::optional<Error> check_for_unseen_writer(const GuardedFile& file) {
    constexpr std::int64_t hour = 3600;
    if (file.has_lease()) return std::nullopt;
    if (file.is_lease_forbidden())
        return Error{0, "only its owner or root can tell whether a program is writing to it"};
    if (std::abs(Timestamp::now().seconds - file.opened().status.mtime.seconds) >= hour)
        return std::nullopt;
    return Error{0,
                 "it was written in the last hour, and this file system does not tell whether it "
                 "is still open"};
}

std::optional<Error> swap_in_link(const GuardedFile& source, GuardedFile& target) {
    const DirectoryEntry temporary =
        target.entry().sibling(temporary_path_for(target.entry().name));
    const DeferInterrupts until_swapped;
    const FolderTimeKeeper keeper(temporary.folder);
    if (auto error = link_entry(source.entry(), temporary)) return error;
    auto error = source.check_is_at(temporary);
    if (!error) error = target.check_untouched();
    if (!error) return target.replace(target.entry(), temporary);
    if (remove_entry(temporary)) error->message += "; " + temporary.name + " is left beside it";
    return error;
}

}  // namespace

Result<std::size_t> count_names(const File& file, std::span<const Location> other_names) {
    if (other_names.empty()) return std::size_t{1};
    std::set<std::pair<FileId, std::string>> names;
    for (std::size_t i = 0; i <= other_names.size(); ++i) {
        const auto operand = GuardedFile::open(i == 0 ? file.location : other_names[i - 1]);
        if (!operand) return operand.error();
        const auto folder = status_at(operand->entry().folder, ".", false);
        if (!folder) return folder.error();
        names.emplace(folder->id, operand->entry().name);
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
    auto kept = GuardedFile::open(source.location);
    if (!kept) return kept.error();
    auto replaced = GuardedFile::open(name);
    if (!replaced) return replaced.error();
    if (!is_unwritten(kept->opened().status, source)) return changed_since_read(source);
    // Already linked: the walk may have reached this name by two paths.
    if (replaced->opened().status.id == source.status.id) return std::nullopt;
    if (!is_unwritten(replaced->opened().status, target)) return changed_since_read(target);

    if (auto error = kept->take_lease()) return error;
    if (auto error = replaced->take_lease()) return error;
    if (auto error = check_for_unseen_writer(*replaced)) return error;
    context.note_cache_use(bypass_cache(kept->opened()));
    if (auto error = compare(context, kept->opened(), replaced->opened())) return error;
    if (auto error = kept->check_untouched()) return error;
    return swap_in_link(*kept, *replaced);
}

}  // namespace fhash::dedup
