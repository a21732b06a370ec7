#include "copy/target.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/path.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "copy/draft.hpp"
#include "copy/name_probe.hpp"
#include "entry/content.hpp"
#include "fs/magic.hpp"
#include "fs/page_cache.hpp"
#include "sign/signature.hpp"
#include "walk/examine.hpp"

namespace fhash::copy {
namespace {

bool ends_the_target(const Error& error) {
    return error.code == ENOSPC || error.code == EDQUOT || error.code == EROFS ||
           error.code == ENODEV || error.code == ENOTCONN;
}

/// Whether the folder has a mode that finish() may have given it, and that keeps its owner out.
bool is_read_only_copy(unsigned mode, unsigned of_source) {
    mode &= 0777;
    return (mode & S_IWUSR) == 0 && (mode == (of_source & 0777) || mode == (of_source & 0707));
}

}  // namespace

Target::Target(Executor& executor, const std::string& folder, const CopyRequest& request,
               const SourceTree& source)
    : executor_(executor),
      notify_(executor.context().notify()),
      root_(real_root(folder)),
      outcome_{.folder = folder} {
    lock_.emplace(manifest_meant_by(root_));
    open_manifest(request, source);
    check_room(source.entries());
    check_names(source.entries());
    const std::uint32_t type =
        file_system_type(Fd::open(root_, O_RDONLY | O_DIRECTORY).or_fail(folder).get());
    needs_sync_of_each_file_ =
        type == FUSE_SUPER_MAGIC || type == NFS_SUPER_MAGIC || type == V9FS_MAGIC || is_smb(type);
    if (type == TMPFS_MAGIC || type == RAMFS_MAGIC)
        notify_(Severity::error, folder + ": is only in memory, so no copy there is proven");
    if (!outcome_.parity) return;
    parity_ = std::make_unique<ParityKeeper>(executor, BaselineFolder(manifest_meant_by(root_)),
                                             outcome_.parity);
    parity_->create();
}

void Target::open_manifest(const CopyRequest& request, const SourceTree& source) {
    const std::string path = manifest_meant_by(outcome_.folder);
    outcome_.algorithms = request.algorithms;
    if (const Header* const header = source.header()) {
        if (outcome_.algorithms.empty()) outcome_.algorithms = header->algorithms;
        outcome_.parity = header->parity;
    }
    if (outcome_.algorithms.empty()) outcome_.algorithms = sha256();
    outcome_.has_manifest = static_cast<bool>(status_at(AT_FDCWD, path.c_str(), false));
    if (outcome_.has_manifest) {
        if (has_signature(path) != request.key.has_value())
            throw Failure(path + (request.key ? ": is not signed; 'fhash convert' signs it"
                                              : ": is signed; give --sign KEY"));
        Baseline baseline(executor_, outcome_.folder, Baseline::Access::read, {request.key});
        baseline.expect_replaceable();
        const Header& header = baseline.header();
        if (baseline.root() != root_)
            throw Failure(path + ": is not the manifest of its folder, but of " + baseline.root());
        if (request.algorithms.shared_with(header.algorithms).size() < request.algorithms.size())
            throw Failure(path + ": has only " + header.algorithms.names() +
                          "; 'fhash update -a' adds an algorithm");
        outcome_.algorithms = header.algorithms;
        outcome_.parity = header.parity;
    }
    outcome_.parity = request.parity.value_or(outcome_.parity);
    algorithms_ = outcome_.algorithms;
    // A file that is there already counts as equal by these.
    if (algorithms_.best().broken) algorithms_.add(sha256());
}

void Target::check_room(const EntryList& entries) {
    struct statvfs volume {};
    if (statvfs(root_.c_str(), &volume) != 0 || volume.f_blocks == 0) return;
    const std::uint64_t room =
        (geteuid() == 0 ? volume.f_bfree : volume.f_bavail) * volume.f_frsize;
    const auto needed = [&](bool looks_closely) {
        std::uint64_t total = 0;
        for (std::size_t i = 0; i < entries.size(); ++i) {
            const Entry file = entries[i];
            if (!file.is_file() || !file.target.empty()) continue;
            std::uint64_t size = file.size.value_or(0);
            if (looks_closely) {
                const Location place = place_of(file.path);
                if (resolver_.status(place)) continue;
                if (const auto source = Resolver().status(file.location))
                    size = std::min(size, source->allocated);
                if (const auto draft = resolver_.status(draft_of(place)))
                    size -= std::min(size, draft->allocated);
            }
            total += size;
        }
        return total;
    };
    if (needed(false) <= room) return;
    if (const std::uint64_t size = needed(true); size > room)
        throw Failure(outcome_.folder + ": has room for " + format_size(room) +
                      ", and the copy needs " + format_size(size));
}

void Target::check_names(const EntryList& entries) {
    NameProbe probe(root_);
    has_hard_links_ = probe.has_hard_links();
    has_user_xattrs_ = probe.has_user_xattrs();
    const auto refuse = [&](const std::string& path, const std::string& reason) {
        refused_.insert(text_key(path));
        fail(path, {0, reason});
    };
    // The names so far in each folder above the entry, by the key of their folded form.
    std::vector<std::pair<std::string, std::unordered_map<std::uint64_t, std::size_t>>> folders;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const std::string path = entries[i].path;
        if (!takes(path)) continue;
        const std::string name(base_name(path));
        if (const auto obstacle = probe.obstacle_to(name)) {
            refuse(path, "its file system cannot hold this name: " + obstacle->message);
            continue;
        }
        if (!probe.folds_names()) continue;
        const std::string_view parent = parent_path(path);
        while (!folders.empty() && !is_within(parent, folders.back().first)) folders.pop_back();
        if (folders.empty() || folders.back().first != parent)
            folders.emplace_back().first = parent;
        const auto [twin, is_new] = folders.back().second.emplace(text_key(case_folded(name)), i);
        const std::string other = is_new ? "" : entries[twin->second].path;
        if (!is_new && probe.confuses(std::string(base_name(other)), name))
            refuse(path, "its file system takes this name for " + other);
        if (parent == "." && name != "manifest.json" && case_folded(name) == "manifest.json")
            refuse(path,
                   "its file system takes this name for the manifest; copy the parent folder");
    }
    probe.remove();
}

bool Target::takes(const std::string& path) const {
    if (outcome_.was_given_up) return false;
    for (std::string_view part = path; !refused_.empty() && part != "."; part = parent_path(part)) {
        if (refused_.contains(text_key(part))) return false;
    }
    return true;
}

void Target::fail(const std::string& path, const Error& error) {
    if (outcome_.was_given_up) return;
    ++outcome_.failed;
    notify_(Severity::error, join_path(outcome_.folder, path) + ": " + error.message);
    if (ends_the_target(error)) give_up(error.message);
}

void Target::give_up(const std::string& reason) {
    if (!std::exchange(outcome_.was_given_up, true))
        notify_(Severity::error, outcome_.folder + ": nothing more is copied there: " + reason);
}

void Target::report_different(const std::string& path, const std::string& text) {
    ++outcome_.different;
    notify_(Severity::warning, join_path(outcome_.folder, path) + ": " + text);
}

Result<DirectoryEntry> Target::entry_at(const Location& location) {
    const auto at = resolver_.locate(location);
    if (!at) return at.error();
    return DirectoryEntry{at->folder, at->name};
}

void Target::make(const Entry& entry) {
    if (!takes(entry.path)) return;
    reopen_folder_of(entry.path);
    if (!entry.is_file()) entry.is_folder() ? make_folder(entry) : make_link_or_node(entry);
}

// If this fails, so does the writing, which then says why.
void Target::reopen_folder_of(const std::string& path) {
    const std::string parent(parent_path(path));
    const std::uint64_t key = text_key(parent);
    if (!read_only_.contains(key) || status(path)) return;
    read_only_.erase(key);
    const auto folder = resolver_.open(place_of(parent), O_DIRECTORY);
    if (folder &&
        fchmod(folder->fd.get(), unfinished_folder_mode | (folder->status.mode & S_ISGID)) == 0)
        unfinished_.push_back(key);
}

void Target::make_folder(const Entry& folder) {
    const auto place = entry_at(place_of(folder.path));
    const auto error = place ? create_entry(*place, folder) : place.error();
    const auto found = error && error->code == EEXIST ? place->status() : Error();
    if (!error || (found && found->type == FileType::dir)) {
        if (!error || is_unfinished_folder(found->type, found->mode)) {
            unfinished_.push_back(text_key(folder.path));
        } else if (is_read_only_copy(found->mode, folder.mode.value_or(0))) {
            read_only_.insert(text_key(folder.path));
        }
        return;
    }
    refused_.insert(text_key(folder.path));
    if (!found) return fail(folder.path, *error);
    report_different(folder.path, "is there already, and is not a folder; it stays as it is");
}

void Target::make_link_or_node(const Entry& entry) {
    Entry found{.path = entry.path, .location = place_of(entry.path)};
    if (const auto status = resolver_.status(found.location)) {
        describe(found, *status, resolver_, false);
        if (found.type != entry.type || found.target != entry.target)
            report_different(entry.path, "is there already, and differs; it stays as it is");
        return;
    }
    discard(entry.path);
    const auto draft = entry_at(draft_of(found.location));
    if (!draft) return fail(entry.path, draft.error());
    if (const auto error = create_entry(*draft, entry)) {
        if (error->code != EPERM && error->code != ENOTSUP && error->code != ENOSYS)
            return fail(entry.path, *error);
        ++outcome_.left_out;
        return notify_(Severity::error, join_path(outcome_.folder, entry.path) + ": no " +
                                            std::string(type_name(entry.type)) +
                                            " can be made there, so it is left out");
    }
    const char* const name = draft->name.c_str();
    const bool has_owner = fchownat(draft->folder, name, entry.uid.value_or(-1),
                                    entry.gid.value_or(-1), AT_SYMLINK_NOFOLLOW) == 0;
    if (entry.mode)
        fchmodat(draft->folder, name, *entry.mode & (has_owner ? 0777 : 0707), AT_SYMLINK_NOFOLLOW);
    const Timestamp mtime = entry.mtime.value_or(Timestamp());
    const timespec times[] = {{0, UTIME_OMIT}, {mtime.seconds, mtime.nanoseconds}};
    utimensat(draft->folder, name, times, AT_SYMLINK_NOFOLLOW);
    publish(entry.path);
}

void Target::begin_sync() {
    synced_ = std::async(std::launch::async | std::launch::deferred,
                         [root = root_] { return sync_file_system({root}); });
}

void Target::end_sync() {
    if (const auto error = synced_.valid() ? synced_.get() : std::nullopt)
        give_up("it cannot be written to its disk: " + error->message);
}

bool Target::publish(const std::string& path) {
    const Location place = place_of(path);
    const auto draft = entry_at(draft_of(place));
    const auto error =
        draft ? publish_file(*draft, draft->sibling(std::string(base_name(path)))) : draft.error();
    if (!error) return true;
    discard(path);
    fail(path, *error);
    return false;
}

void Target::discard(const std::string& path) {
    if (const auto draft = entry_at(draft_of(place_of(path)))) remove_entry(*draft);
}

bool Target::link(const Entry& file) {
    const auto first = PinnedEntry::of(place_of(file.target));
    const auto name = first ? entry_at(place_of(file.path)) : first.error();
    const auto error = name ? link_entry(*first, *name) : name.error();
    if (error) fail(file.path, *error);
    return !error;
}

void Target::finish(const EntryList& entries) {
    std::ranges::sort(unfinished_);
    // The deepest first, as a mode may forbid entering.
    for (std::size_t i = entries.size();
         i-- > 0 && !unfinished_.empty() && !outcome_.was_given_up;) {
        const Entry folder = entries[i];
        if (!folder.is_folder() || !std::ranges::binary_search(unfinished_, text_key(folder.path)))
            continue;
        const auto opened = resolver_.open(place_of(folder.path), O_DIRECTORY);
        if (const auto error =
                opened ? give_metadata(opened->fd.get(), metadata_of(folder), lost_attributes)
                       : opened.error())
            fail(folder.path, *error);
    }
    if (lost_attributes)
        notify_(Severity::warning,
                outcome_.folder + ": holds no extended attributes, so they are left out");
    try {
        if (parity_) parity_->store().commit();
    } catch (const Failure& failure) {
        give_up(failure.what());
    }
    parity_.reset();
    begin_sync();
    end_sync();
    lock_.reset();
}

}  // namespace fhash::copy
