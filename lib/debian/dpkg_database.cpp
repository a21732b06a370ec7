#include "debian/dpkg_database.hpp"

#include <algorithm>
#include <memory>

#include "base/digest.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "entry/content.hpp"
#include "lists/system_files.hpp"
#include "pipeline/read_now.hpp"
#include "walk/coverage.hpp"

namespace fhash {
namespace {

std::string_view unrooted(std::string_view path) {
    return path.substr(path.starts_with('/') ? 1 : 0);
}

/// One paragraph of the status file.
struct Stanza {
    std::map<std::string_view, std::string> fields;
    std::map<std::string, std::string, std::less<>> conffiles;

    std::string qualified_name() { return fields["Package"] + ':' + fields["Architecture"]; }
};

void for_each_package(const std::string& root, const std::function<void(Stanza&)>& take) {
    const std::string path(DpkgDatabase::status_file);
    const std::string status = read_system_file(root, path).or_fail(join_path(root, path)) + "\n\n";
    std::string_view field;
    Stanza stanza;
    for (std::string_view rest = status; !rest.empty();) {
        std::string_view line = take_until(rest, "\n");
        if (line.empty()) {
            if (!stanza.fields["Package"].empty() &&
                !stanza.fields["Status"].ends_with("not-installed"))
                take(stanza);
            stanza = {};
        } else if (!line.starts_with(' ')) {
            field = take_until(line, ":");
            stanza.fields[field] = trimmed(line);
        } else if (field == "Conffiles") {
            for (const std::string_view mark : {" remove-on-upgrade", " obsolete"}) {
                if (line.ends_with(mark)) line.remove_suffix(mark.size());
            }
            const std::size_t blank = line.rfind(' ');
            stanza.conffiles.emplace(unrooted(trimmed(line.substr(0, blank))),
                                     line.substr(blank + 1));
        }
    }
}

}  // namespace

const Algorithm* DpkgDatabase::Claim::algorithm() const {
    return digest_size == digest_start.size()    ? &algorithm_named("md5")
           : digest_size == sha256().digest_size ? &sha256()
                                                 : nullptr;
}

bool DpkgDatabase::Claim::matches(const Checksums& content) const {
    const Checksum* const found = algorithm() != nullptr ? content.find(*algorithm()) : nullptr;
    return found != nullptr &&
           std::equal(digest_start.begin(), digest_start.end(), found->digest.bytes().begin());
}

bool DpkgDatabase::is_below(const std::string& root) {
    return !root.empty() && status_of(join_path(root, status_file));
}

bool DpkgDatabase::is_watched_by(const Scope& scope) {
    return Coverage(scope).holds(status_file, false) &&
           scope.rules.of(status_file, false).watch != Watch::perms;
}

DpkgDatabase::DpkgDatabase(std::string root, bool with_digests)
    : root_(std::move(root)), layout_(root_) {
    for_each_package(root_, [&](Stanza& package) {
        conffiles_[package.fields["Package"]] = conffiles_[package.qualified_name()] =
            package.conffiles;
    });
    for (const std::string& name : names_of_files(root_, std::string(info_folder))) {
        const std::string package = name.substr(0, name.rfind('.'));
        if (const auto known = conffiles_.find(package);
            known != conffiles_.end() && name.ends_with(".list"))
            read_package(package, known->second, with_digests);
    }
    std::sort(claims_.begin(), claims_.end(),
              [](const Claim& a, const Claim& b) { return a.path_key < b.path_key; });
}

std::string DpkgDatabase::without_linked_folders(std::string_view path) {
    const std::string_view listed = parent_path(path);
    auto known = real_folders_.find(listed);
    if (known == real_folders_.end()) {
        const auto real = resolver_.resolve_inside(root_.ends_with('/') ? root_ : root_ + '/', "",
                                                   std::string(listed));
        known = real_folders_.emplace(listed, real ? *real : without_linked_folders(listed)).first;
    }
    return join_path(known->second, base_name(path));
}

void DpkgDatabase::read_package(const std::string& name, const Conffiles& conffiles,
                                bool with_digests) {
    const std::string& stem = stems_.emplace_back(join_path(info_folder, name));
    const std::string sums =
        with_digests ? read_optional_system_file(root_, stem + ".md5sums") : "";
    std::map<std::string_view, std::string_view> digests(conffiles.begin(), conffiles.end());
    for (std::string_view rest = sums; !rest.empty();) {
        std::string_view line = take_until(rest, "\n");
        const std::string_view digest = take_word(line);
        digests.emplace(unrooted(line.substr(line.starts_with("./") ? 1 : 0)), digest);
    }
    const std::string list =
        read_system_file(root_, stem + ".list").or_fail(join_path(root_, stem + ".list"));
    for (const std::string_view path : paths_in_dpkg_list(list)) {
        const std::string place =
            without_linked_folders(layout_.place(name.substr(0, name.find(':')), path));
        Claim& claim = claims_.emplace_back(
            Claim{text_key(place), static_cast<std::uint32_t>(stems_.size() - 1),
                  with_digests && layout_.is_excluded(path), conffiles.contains(path)});
        const auto listed = digests.find(path);
        const auto digest =
            listed != digests.end() ? Digest::from_hex(listed->second) : std::nullopt;
        if (!digest || digest->size() < claim.digest_start.size()) continue;
        claim.digest_size = static_cast<std::uint8_t>(digest->size());
        std::copy_n(digest->bytes().begin(), claim.digest_start.size(), claim.digest_start.begin());
    }
}

std::span<const DpkgDatabase::Claim> DpkgDatabase::claims_on(std::string_view path) const {
    const std::uint64_t key = text_key(path);
    const auto first = std::partition_point(
        claims_.begin(), claims_.end(), [&](const Claim& claim) { return claim.path_key < key; });
    return {first, std::partition_point(first, claims_.end(),
                                        [&](const Claim& claim) { return claim.path_key == key; })};
}

std::function<bool(std::string_view)> packaged_paths(const std::string& root,
                                                     const Notify& notify) {
    if (!DpkgDatabase::is_below(root)) return {};
    try {
        // A context of its own, as this is no part of what a run has read.
        return [root, database = std::make_shared<const DpkgDatabase>(root, false),
                context = std::make_shared<ReadContext>(ReadOptions{.jobs = 1}, say_nothing)](
                   std::string_view path) {
            const auto claims = database->claims_on(path);
            return std::any_of(claims.begin(), claims.end(), [&](const auto& claim) {
                return claim.algorithm() == nullptr ||
                       claim.matches(read_now(*context, {.location = Location::below(root, path),
                                                         .access = Access::listed,
                                                         .algorithms = *claim.algorithm()})
                                         .checksums);
            });
        };
    } catch (const Failure& failure) {
        notify(Severity::note,
               std::string("cannot tell which files belong to packages: ") + failure.what());
        return {};
    }
}

PackageVersions installed_packages(const std::string& root, const Scope& scope) {
    PackageVersions versions;
    if (!DpkgDatabase::is_below(root) || !DpkgDatabase::is_watched_by(scope)) return versions;
    try {
        for_each_package(root, [&](Stanza& package) {
            auto& fields = package.fields;
            if (!fields["Status"].ends_with("config-files"))
                versions[fields["Multi-Arch"] == "same" ? package.qualified_name()
                                                        : fields["Package"]] = fields["Version"];
        });
    } catch (const Failure&) {
        return {};  // packaged_paths() says why
    }
    return versions;
}

}  // namespace fhash
