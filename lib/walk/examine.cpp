#include "walk/examine.hpp"

#include <fcntl.h>

#include "fs/inode_flags.hpp"

namespace fhash {

namespace {

std::optional<Error> read_attributes(Entry& entry, Resolver& resolver, bool with_xattrs) {
    const auto opened = resolver.open(entry.location, entry.is_file() ? 0 : O_DIRECTORY);
    const bool needs_no_open =
        !opened && opened.error().code == EACCES && entry.is_file() && !entry.flags;
    if (!opened && !needs_no_open) return opened.error();
    if (with_xattrs) {
        auto xattrs = opened ? read_xattrs(opened->fd.get()) : read_xattrs(entry.location.path);
        if (!xattrs) return xattrs.error();
        entry.xattrs = std::move(*xattrs);
    }
    if (!entry.flags) return std::nullopt;
    const auto flags = read_inode_flags(opened->fd.get());
    if (!flags) return flags.error();
    entry.flags = *flags;
    return std::nullopt;
}

}  // namespace

void set_error(Entry& entry, const Error& error) {
    entry.error = error.message;
    if (error.is_absence()) entry.access = Access::gone;
}

void describe(Entry& entry, const FileStatus& status, Resolver& resolver, bool with_xattrs) {
    entry.set_status(status);
    if (entry.type == FileType::symlink) {
        auto target = resolver.link_target(entry.location);
        if (target) entry.target = std::move(*target);
        if (!target) entry.error = target.error().message;
    } else if ((with_xattrs || entry.flags) && (entry.is_folder() || entry.is_file())) {
        if (const auto error = read_attributes(entry, resolver, with_xattrs))
            entry.error = error->message;
    }
}

void examine(Entry& entry, Resolver& resolver, bool with_xattrs) {
    const auto status = resolver.status(entry.location);
    if (!status) return set_error(entry, status.error());
    // A folder sorts apart from the other types, so the entry's place would be wrong.
    if ((status->type == FileType::dir) != entry.is_folder())
        return set_error(entry, Error::system(EISDIR));
    describe(entry, *status, resolver, with_xattrs);
}

Entry examine_root(const std::string& root, bool with_xattrs, const Rules& rules) {
    Entry entry{.path = ".", .type = FileType::dir, .access = Access::walked, .location = {root}};
    Resolver resolver;
    const PathRule rule = rules.of(entry.path, true);
    prepare_for(rule, entry);
    examine(entry, resolver, with_xattrs);
    if (!entry.error.empty()) throw Failure(root + ": " + entry.error);
    return entry;
}

void prepare_for(const PathRule& rule, Entry& entry) {
    if (rule.nlink && !entry.is_folder()) entry.nlink = 0;  // a folder's counts its subfolders
    if (rule.flags && (entry.is_file() || entry.is_folder())) entry.flags = 0;
    if (rule.mtime) entry.mtime.emplace();
    entry.grows = rule.watch == Watch::growing;
}

void complete_for(const PathRule& rule, Entry& entry, Resolver& resolver, bool with_xattrs) {
    if (entry.access != Access::walked || !entry.error.empty()) return;
    if (rule.watch != Watch::perms || !entry.is_file()) return;
    examine(entry, resolver, with_xattrs);
    entry.size.reset();
    if (!rule.mtime) entry.mtime.reset();
    if (entry.error.empty()) entry.access = Access::none;
}

}  // namespace fhash
