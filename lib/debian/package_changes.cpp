#include "debian/package_changes.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/path.hpp"
#include "pipeline/pipeline.hpp"

namespace fhash {
namespace {

constexpr std::string_view journal_folder = "var/lib/dpkg/updates";
constexpr std::string_view trigger_folder = "var/lib/dpkg/triggers";

const std::string& root_with_database(const std::string& root) {
    if (!DpkgDatabase::is_below(root))
        throw Failure("--accept-packages: the manifest's root, " + root + ", has no " +
                      std::string(DpkgDatabase::status_file) +
                      "; 'fhash sum --root' names a system's root");
    return root;
}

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

PackageChanges::PackageChanges(const std::string& root, const Scope& scope)
    : root_(root_with_database(root)),
      database_(root, true),
      is_watched_(DpkgDatabase::is_watched_by(scope)) {}

void PackageChanges::survey(Executor& executor, const ForEachVerdict& for_each) {
    for_each([&](const Verdict& verdict) { note_own_file(verdict); });

    using File = std::pair<Entry, Checksums>;
    // Read with the manifest's algorithms too, so that dpkg's digest is of what is recorded.
    const auto request = [&](File& file, Workspace&, ReadRequests& requests) {
        AlgorithmList algorithms = file.first.checksums.algorithms();
        for (const Claim& claim : database_.claims_on(file.first.path)) {
            if (claim.algorithm() != nullptr) algorithms.add(*claim.algorithm());
        }
        requests.push_back({.location = file.first.location, .algorithms = algorithms});
    };
    const auto conclude = [](File& file, std::span<Ticket> reads, Delivered<File>& out) {
        if (reads[0].result.checksums.match(file.first.checksums))
            file.second = reads[0].result.checksums;
        out.push_back(std::move(file));
    };
    const auto deliver = [&](const Delivered<File>& files) {
        for (const auto& [entry, content] : files) note_content(entry, content);
    };
    Pipeline<File, Delivered<File>> pipeline(
        executor, {.request = request, .conclude = conclude, .deliver = deliver});
    for_each([&](Verdict verdict) {
        if (verdict.status != Status::ok && verdict.after && !verdict.after->checksums.empty() &&
            any_claim(*verdict.after, &Claim::algorithm))
            pipeline.add(File(std::move(*verdict.after), Checksums()));
    });
    pipeline.finish();
}

void PackageChanges::note_own_file(const Verdict& verdict) {
    const std::string& path = verdict.subject().path;
    if (!is_own_file(verdict.subject())) return;
    const bool is_altered = !verdict.before || !verdict.after || verdict.changes.content;
    if (verdict.own_record() == nullptr) added_.insert(path);
    if (is_altered || verdict.before->mtime != verdict.after->mtime) rewritten_.insert(path);
}

void PackageChanges::note_content(const Entry& file, const Checksums& content) {
    const auto matches = [&](const Claim& claim) { return claim.matches(content); };
    if (!any_claim(file, matches)) mismatched_.insert(file.path);
    if (any_claim(file, [&](const Claim& claim) {
            return matches(claim) && has_changed(database_.stem_of(claim));
        }))
        vouched_.insert(file.path);
}

// dpkg never writes a package's digests without its list.
bool PackageChanges::has_changed(const std::string& stem) const {
    const std::string list = stem + ".list";
    const std::string sums = stem + ".md5sums";
    return !is_watched_ || (rewritten_.contains(list) && !distrusted_.contains(list) &&
                            !distrusted_.contains(sums));
}

bool PackageChanges::any_claim(const Entry& entry,
                               const std::function<bool(const Claim&)>& fits) const {
    const auto claims = database_.claims_on(entry.path);
    return std::any_of(claims.begin(), claims.end(), fits);
}

bool PackageChanges::is_unpacked(const Entry& entry) const {
    return any_claim(entry,
                     [&](const Claim& claim) { return has_changed(database_.stem_of(claim)); });
}

bool PackageChanges::explains_own_file(const Verdict& verdict) const {
    const std::string& path = verdict.subject().path;
    const bool has_run = rewritten_.contains(DpkgDatabase::status_file);
    if (parent_path(path) != DpkgDatabase::info_folder)
        return has_run && (path == DpkgDatabase::status_file || is_within(path, trigger_folder));
    const std::string stem = path.substr(0, path.rfind('.'));
    const bool is_known = database_.knows(base_name(stem));
    if (!has_changed(stem)) return false;
    return verdict.after ? is_known : has_run && (!is_known || !path.ends_with(".list"));
}

bool PackageChanges::explains_absence(const Entry& recorded) const {
    if (is_watched_ && rewritten_.empty()) return false;
    if (database_.claims_on(recorded.path).empty()) return recorded.is_packaged;
    return !any_claim(recorded, std::not_fn(&Claim::is_excluded)) && is_unpacked(recorded);
}

bool PackageChanges::explains_content(const Verdict& verdict) const {
    const Entry& found = verdict.subject();
    if (found.is_file()) {
        // A file whose content is not watched needs no digest.
        if (found.checksums.empty()) return is_unpacked(found);
        // A conffile may have been deleted on purpose.
        const auto may_be_put_back = [&](const Claim& claim) {
            return claim.is_conffile && verdict.own_record() == nullptr && is_watched_ &&
                   !added_.contains(database_.stem_of(claim) + ".list");
        };
        return vouches_for_content(verdict) && !any_claim(found, may_be_put_back);
    }
    if (any_claim(found, &Claim::algorithm)) return false;
    if (found.type != FileType::symlink) return found.is_folder() && is_unpacked(found);
    // dpkg records no targets. But it makes a package's links anew, and then writes its list.
    const auto link = status_at(AT_FDCWD, join_path(root_, found.path).c_str(), false);
    return link && any_claim(found, [&](const Claim& claim) {
               const std::string& stem = database_.stem_of(claim);
               const auto list = status_of(join_path(root_, stem + ".list"));
               return has_changed(stem) && list && link->ctime <= list->ctime;
           });
}

bool PackageChanges::explains_metadata(const Verdict& verdict) const {
    const Entry& found = verdict.subject();
    const bool is_new = verdict.own_record() == nullptr || verdict.changes.type;
    const Entry earlier = is_new ? plain_file() : *verdict.own_record();
    const bool was_replaced =
        is_new || has_new_content(verdict) || (earlier.mtime != found.mtime && is_unpacked(found));
    // dpkg gives a conffile the mode of the one that it replaces.
    const bool keeps_mode = !is_new && any_claim(found, &Claim::is_conffile);
    Changes changes = verdict.changes;
    changes.mtime &= !is_own_file(found);  // explains_own_file() judges that
    return !gains_attributes(found, earlier) &&
           !gains_rights(found, earlier, has_new_content(verdict) && !keeps_mode) &&
           (was_replaced || !changes.metadata());
}

bool PackageChanges::explains(const Verdict& verdict) const {
    const Entry& subject = verdict.subject();
    if (verdict.status == Status::ok || verdict.status == Status::unreadable ||
        contradicts(verdict) || (verdict.after && !explains_metadata(verdict)))
        return false;
    if (is_own_file(subject)) return explains_own_file(verdict);
    if (!verdict.after) return explains_absence(subject);
    return !has_new_content(verdict) || explains_content(verdict);
}

bool PackageChanges::contradicts(const Verdict& verdict) const {
    const Entry& subject = verdict.subject();
    if (is_own_file(subject)) {
        // A run that ends leaves the journal empty, and the next takes whatever is there for true.
        if (is_within(subject.path, journal_folder)) return verdict.after.has_value();
        return parent_path(subject.path) == DpkgDatabase::info_folder &&
               base_name(subject.path) != "format" && !explains_own_file(verdict);
    }
    if (!verdict.after || !has_new_content(verdict)) return false;
    const Entry* const record = verdict.own_record();
    const bool takes_over = record != nullptr && !record->is_packaged && !record->is_folder() &&
                            !database_.claims_on(subject.path).empty();
    return takes_over || mismatched_.contains(subject.path);
}

}  // namespace fhash
