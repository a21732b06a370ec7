#include "debian/package_changes.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "base/path.hpp"

namespace fhash {
namespace {

constexpr std::string_view status_file = "var/lib/dpkg/status";
constexpr std::string_view override_file = "var/lib/dpkg/statoverride";
constexpr std::string_view info_folder = "var/lib/dpkg/info";
constexpr std::string_view journal_folder = "var/lib/dpkg/updates";

bool is_own_file(const Entry& entry) {
    return entry.is_file() && is_within(entry.path, DpkgDatabase::folder);
}

bool has_new_content(const Verdict& verdict) {
    return !verdict.before || verdict.changes.type || verdict.changes.content ||
           verdict.changes.target;
}

/// What a file that root has just made would have.
Entry plain_file() { return {.mode = 0755, .uid = 0, .gid = 0, .flags = 0, .nlink = 1}; }

bool gains_attributes(const Entry& now, const Entry& earlier) {
    const auto is_new = [&](const auto& xattr) {
        const std::string* const old = earlier.xattr(xattr.first);
        return old != nullptr ? *old != xattr.second : xattr.first != "security.selinux";
    };
    return std::any_of(now.xattrs.begin(), now.xattrs.end(), is_new) ||
           (now.flags.value_or(0) & ~earlier.flags.value_or(0)) != 0 ||
           now.nlink.value_or(1) > earlier.nlink.value_or(1);
}

/// dpkg records no modes. New content vouches for the harmless bits; a new mtime for none.
bool gains_rights(const Entry& now, const Entry& earlier, bool is_new_content) {
    const unsigned dangerous = is_new_content ? S_ISUID | S_ISGID | S_IWOTH : ALLPERMS;
    return (now.mode.value_or(0) & ~earlier.mode.value_or(0) & dangerous) != 0 ||
           now.uid != earlier.uid || now.gid != earlier.gid;
}

}  // namespace

void PackageChanges::survey(const Verdict& verdict) {
    if (!is_own_file(verdict.subject())) return;
    const bool is_altered = !verdict.before || !verdict.after || verdict.changes.content;
    if (is_altered) altered_.insert(verdict.subject().path);
    if (is_altered || verdict.before->mtime != verdict.after->mtime)
        rewritten_.insert(verdict.subject().path);
}

// dpkg never writes a package's digests without its list.
bool PackageChanges::is_doctored(const DpkgDatabase::Owner& owner) const {
    return altered_.contains(owner.sums) && !was_rewritten(owner.list);
}

bool PackageChanges::has_changed(const DpkgDatabase::Owner& owner) const {
    return !is_watched_ ||
           ((was_rewritten(owner.list) || was_rewritten(owner.sums)) && !is_doctored(owner));
}

bool PackageChanges::is_unpacked(std::string_view path) const {
    const auto claims = database_.claims_on(path);
    return std::any_of(claims.begin(), claims.end(), [&](const auto& claim) {
        return has_changed(database_.owners()[claim.owner]);
    });
}

bool PackageChanges::needs_md5(const Verdict& verdict) const {
    return verdict.status != Status::ok && verdict.after && !verdict.after->checksums.empty() &&
           has_new_content(verdict) && !database_.claims_on(verdict.after->path).empty();
}

bool PackageChanges::explains_own_file(const Verdict& verdict) const {
    const std::string& path = verdict.subject().path;
    // A run that ends leaves the journal empty, and the next takes whatever is there for true.
    if (verdict.after && is_within(path, journal_folder)) return false;
    if (parent_path(path) != info_folder) {
        const auto is_list = [](const std::string& name) {
            return name.ends_with(".list") || name.ends_with(".md5sums");
        };
        return was_rewritten(status_file) &&
               std::any_of(rewritten_.begin(), rewritten_.end(), is_list);
    }
    const std::string stem = path.substr(0, path.rfind('.'));
    const bool is_known = database_.knows(base_name(stem));
    if (!has_changed({stem + ".list", stem + ".md5sums"})) return false;
    if (verdict.after) return is_known;
    return was_rewritten(status_file) && (!is_known || !path.ends_with(".list"));
}

bool PackageChanges::explains_absence(const Entry& recorded) const {
    if (is_watched_ && rewritten_.empty()) return false;
    const auto claims = database_.claims_on(recorded.path);
    if (claims.empty()) return recorded.is_packaged;
    return std::all_of(claims.begin(), claims.end(),
                       [](const auto& claim) { return claim.is_excluded; }) &&
           is_unpacked(recorded.path);
}

bool PackageChanges::explains_content(const Verdict& verdict, const Digest& md5) {
    const Entry& found = verdict.subject();
    const auto claims = database_.claims_on(found.path);
    if (found.is_file()) {
        // A file whose content is not watched needs no digest.
        if (found.checksums.empty()) return is_unpacked(found.path);
        return std::any_of(claims.begin(), claims.end(), [&](const auto& claim) {
            // A conffile may differ on purpose, so to put it back is a change like any other.
            const DpkgDatabase::Owner& owner = database_.owners()[claim.owner];
            return claim.has_md5 && Digest(claim.md5) == md5 &&
                   (claim.is_conffile ? has_changed(owner) : !is_doctored(owner));
        });
    }
    // Of other types dpkg knows only the name.
    if (!is_unpacked(found.path) ||
        std::any_of(claims.begin(), claims.end(), [](const auto& claim) { return claim.has_md5; }))
        return false;
    if (found.type != FileType::symlink) return found.is_folder();
    if (found.target == "/dev/null")
        return !verdict.before;  // a unit that is masked from the start
    return !database_.claims_on(database_.destination_of(found.path, found.target)).empty();
}

bool PackageChanges::explains_metadata(const Verdict& verdict) const {
    const Entry& found = verdict.subject();
    const bool is_new = !verdict.before || verdict.changes.type;
    const Entry earlier = is_new ? plain_file() : *verdict.before;
    if (gains_attributes(found, earlier)) return false;
    const auto given = database_.overrides().find(found.path);
    if (given != database_.overrides().end() && found.uid == given->second.uid &&
        found.gid == given->second.gid && found.mode == given->second.mode &&
        (!altered_.contains(override_file) || (is_new && is_unpacked(found.path))))
        return true;
    const bool was_replaced = is_new || has_new_content(verdict) ||
                              (earlier.mtime != found.mtime && is_unpacked(found.path));
    // dpkg gives a conffile the mode of the one that it replaces.
    const auto claims = database_.claims_on(found.path);
    const bool keeps_mode =
        !is_new && std::any_of(claims.begin(), claims.end(),
                               [](const auto& claim) { return claim.is_conffile; });
    Changes changes = verdict.changes;
    changes.mtime &= !is_own_file(found);  // explains_own_file() judges that
    return !gains_rights(found, earlier, has_new_content(verdict) && !keeps_mode) &&
           (was_replaced || !changes.metadata());
}

void PackageChanges::judge(const Verdict& verdict, const Digest& md5) {
    if (verdict.status == Status::ok || verdict.status == Status::unreadable) return;
    const Entry& subject = verdict.subject();
    const bool is_explained = [&] {
        if (!verdict.after)
            return is_own_file(subject) ? explains_own_file(verdict) : explains_absence(subject);
        if (!explains_metadata(verdict)) return false;
        if (is_own_file(subject)) return explains_own_file(verdict);
        return !has_new_content(verdict) || explains_content(verdict, md5);
    }();
    if (is_explained) explained_.insert(subject.path);
    has_unexplained_override_ |= !is_explained && database_.overrides().contains(subject.path);
}

bool PackageChanges::explains(const Verdict& verdict) const {
    // Once that were recorded, the next run would believe it.
    if (verdict.subject().path == override_file && has_unexplained_override_) return false;
    return explained_.contains(verdict.subject().path);
}

}  // namespace fhash
