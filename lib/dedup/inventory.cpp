#include "dedup/inventory.hpp"

#include <unistd.h>

#include <algorithm>

#include "dedup/keep_rules.hpp"
#include "dedup/leftovers.hpp"
#include "dedup/link_targets.hpp"
#include "dedup/manifests.hpp"
#include "dedup/real_paths.hpp"
#include "fs/identity.hpp"
#include "fs/output.hpp"
#include "fs/sorter.hpp"
#include "pipeline/pipeline.hpp"
#include "walk/places.hpp"
#include "walk/tree_source.hpp"

namespace fhash::dedup {
namespace {

Result<FileStatus> examined(const Entry& entry, Resolver& resolver) {
    if (!entry.error.empty()) return Error{0, entry.error};
    if (entry.is_file()) {
        auto status = resolver.status(entry.location);
        return !status || status->type == FileType::file ? status : changed_while_read();
    }
    if (entry.type != FileType::block_device)
        return Error{0, "not a regular file, folder or block device"};
    auto opened = resolver.open(entry.location);
    if (!opened) return opened.error();
    if (opened->status.type != FileType::block_device) return changed_while_read();
    const off_t size = retry([&] { return lseek(opened->fd.get(), 0, SEEK_END); });
    if (size < 0) return Error::last();
    opened->status.size = opened->status.allocated = size;
    return opened->status;
}

/// One device may have several device files.
FileId identity(const File& file) {
    return file.is_device() ? FileId{0, file.status.device_number} : file.status.id;
}

/// For two with one identity. Where inode numbers repeat, hard links show in their equal times.
bool is_same_file(const File& a, const File& b) {
    return a.is_device() || (a.status.links > 1 && a.status.same_version(b.status)) ||
           is_same_place(a.path(), b.path());
}

struct FileRef {
    FileId id;
    std::size_t file;

    bool operator<(const FileRef& other) const {
        return std::tie(id.device, id.inode, file) <
               std::tie(other.id.device, other.id.inode, other.file);
    }
};

void merge_same_files(Sorter<FileRef>& refs, FileList& files) {
    std::optional<FileRef> first;
    std::vector<File> distinct;  // with the id of `first`, once a second route has it
    refs.drain([&](const FileRef& ref) {
        if (!first || first->id != ref.id) {
            first = ref;
            distinct.clear();
            return;
        }
        if (distinct.empty()) distinct.push_back(files[first->file]);
        File again = files[ref.file];
        for (const File& file : distinct) {
            if (is_same_file(file, again))
                return files.merge(file.index, again.index, again.status.links > 1);
        }
        distinct.push_back(std::move(again));
    });
    files.finish_merging();
}

}  // namespace

Error changed_since_read(const File& file) {
    return {0, file.path() + " has changed since it was read"};
}

Inventory::Inventory(Executor& executor, const FileSet& selection, std::uint64_t memory)
    : executor_(executor),
      files_(memory / 4),
      separate_copies_(selection.assume_separate),
      is_offline_(selection.is_offline) {
    context().choice(sha256());  // an unknown kernel is an error even with no file to hash
    Sorter<FileRef> refs(memory / 8 * 3);
    KeepRules keep(selection.keep, selection.operands);
    for (std::size_t i = 0; i < selection.operands.size() - selection.listed_operands; ++i)
        add_named_folder(selection.operands[i]);
    const auto is_kept = [&](const std::string& path, const std::string& real) {
        return !keep.empty() && keep.protects(path, {real, normal_path(join_path(here_, path))});
    };
    const bool moves = !selection.own_folder.empty();
    LinkTargets links;
    if (moves) links.find(executor, selection, is_kept);
    RealPaths real_paths;
    Places places;
    const Take take = [&](File& file) {
        if (!keep.empty() || selection.is_for_apply) {
            const auto real = is_offline_ ? file.path() : real_paths.of(file.location);
            if (!real)
                return context().notify()(Severity::error,
                                          file.path() + ": " + real.error().message);
            if (moves && is_within(*real, selection.own_folder)) return;
            if (is_temporary_name(base_name(*real)))
                folders_with_leftovers_.push_back(folder_of(file.location));
            // First, so that a pattern for what is left out still counts as matched.
            file.is_protected = is_kept(file.path(), *real) || links.is_kept(*real);
            // With -L, the user has asked for what lies in a linked folder.
            file.is_link_target = moves && links.contains(*real, selection.walk.follow_links
                                                                     ? parent_path(*real)
                                                                     : named_folder_of(*real));
            if (selection.is_for_apply && places.is_fhash_data(*real)) return;
        }
        if (file.status.size >= std::max<std::uint64_t>(selection.min_size, 1))
            refs.add({identity(file), files_.add(file)});
    };
    if (is_offline_) {
        for_each_recorded_file(executor, selection, take);
    } else {
        walk(selection, take);
    }
    if (const auto unmatched = keep.unmatched(); !unmatched.empty())
        throw Failure("--keep " + unmatched.front() + " matches no file; nothing was changed");
    merge_same_files(refs, files_);
    if (!is_offline_ && !selection.manifests.empty())
        adopt_recorded_digests(executor, selection, files_, memory);
}

void Inventory::walk(const FileSet& selection, const Take& take) {
    struct Found {
        File file;
        std::optional<Error> error;
    };
    struct Item {
        Entry entry;
        FileStatus status;
        std::optional<Error> error;
    };
    Pipeline<Item, Delivered<Found>> pipeline(
        executor_,
        {.request =
             [](Item& item, Workspace& workspace, ReadRequests&) {
                 const auto status = examined(item.entry, workspace.resolver);
                 if (status) item.status = *status;
                 if (!status) item.error = status.error();
             },
         .conclude =
             [&](Item& item, std::span<Ticket>, Delivered<Found>& out) {
                 out.push_back(
                     {{std::move(item.entry.location), item.status}, std::move(item.error)});
             },
         .deliver =
             [&](Delivered<Found>& batch) {
                 for (auto& [file, error] : batch) {
                     if (!error) take(file);
                     if (error)
                         context().notify()(Severity::error, file.path() + ": " + error->message);
                 }
             }});
    OwnFiles own_files;
    for (const std::string& path : selection.own_files) own_files.add(path);
    TreeSource source(executor_,
                      {.scope = {.paths = selection.operands, .walk = selection.walk},
                       .own_files = std::move(own_files),
                       .reads_pipes = true,
                       .checks_excludes = true,
                       .reports_absence = true},
                      context().notify());
    for (Entries batch; !(batch = source.next_batch()).empty();)
        pipeline.submit_as_items(std::move(batch));
    pipeline.finish();
    for (const std::string& hint : source.misread_excludes()) {
        context().notify()(Severity::warning, hint);
        has_misread_excludes_ = true;
    }
}

std::string Inventory::current_folder() {
    const auto here = real_path(".");
    return here ? *here : "";
}

void Inventory::add_named_folder(const std::string& operand) {
    if (const auto real = real_path(operand + "/.")) named_folders_.insert(*real);
}

std::string_view Inventory::named_folder_of(std::string_view real) const {
    for (; real != "/" && real != "."; real = parent_path(real)) {
        if (const auto named = named_folders_.find(parent_path(real));
            named != named_folders_.end())
            return *named;
    }
    return here_;
}

Result<Volume> Inventory::volume_of(Resolver& resolver, const File& file) {
    if (const auto known = volumes_.known(file.status.id.device)) return *known;
    const auto opened = open_unchanged(resolver, file);
    if (!opened) return opened.error();
    return volumes_.of(*opened);
}

void Inventory::fail(const File& file, const Error& error) {
    if (files_.has_failed(file.index)) return;
    files_.mark_failed(file.index);
    ++failed_count_;
    failed_bytes_ += file.status.size;
    context().notify()(Severity::error, file.path() + ": " + error.message);
}

Result<OpenFile> open_unchanged(Resolver& resolver, const File& file) {
    return open_version(resolver, file.location, file.status);
}

bool is_unwritten(const FileStatus& now, const File& file) {
    return now.id == file.status.id && now.type == file.status.type &&
           now.size == file.status.size && now.mtime == file.status.mtime;
}

}  // namespace fhash::dedup
