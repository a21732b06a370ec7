#pragma once

#include <functional>
#include <map>
#include <span>

#include "base/notice.hpp"
#include "debian/package_versions.hpp"
#include "entry/scope.hpp"
#include "fs/resolver.hpp"
#include "hash/checksums.hpp"
#include "lists/dpkg_layout.hpp"

namespace fhash {

/// What dpkg says of the files below one root. Paths are as a walk finds them there.
class DpkgDatabase {
public:
    static constexpr std::string_view folder = "var/lib/dpkg";
    static constexpr std::string_view info_folder = "var/lib/dpkg/info";
    static constexpr std::string_view status_file = "var/lib/dpkg/status";

    /// A package lists a path.
    struct Claim {
        std::uint64_t path_key;
        std::uint32_t owner;
        bool is_excluded = false;
        bool is_conffile = false;
        /// 0 if it has no digest; some packages list SHA-256 in place of MD5.
        std::uint8_t digest_size = 0;
        std::array<std::uint8_t, 16> digest_start{};

        /// Null if it has no digest.
        const Algorithm* algorithm() const;
        bool matches(const Checksums& content) const;
    };

    static bool is_below(const std::string& root);
    /// Whether a manifest with this scope sees the database change.
    static bool is_watched_by(const Scope& scope);
    /// `root` is a real path. Throws a Failure if the database cannot be read. Conffiles always
    /// have their digests.
    DpkgDatabase(std::string root, bool with_digests);

    std::span<const Claim> claims_on(std::string_view path) const;
    /// The path of the package's files in info/, up to the dot.
    const std::string& stem_of(const Claim& claim) const { return stems_[claim.owner]; }
    /// `package` as the names in info/ begin.
    bool knows(std::string_view package) const { return conffiles_.contains(package); }

private:
    using Conffiles = std::map<std::string, std::string, std::less<>>;  // the MD5, by path

    std::string without_linked_folders(std::string_view path);
    void read_package(const std::string& name, const Conffiles& conffiles, bool with_digests);

    std::string root_;
    DpkgLayout layout_;
    Resolver resolver_;
    std::map<std::string, std::string, std::less<>> real_folders_;
    std::map<std::string, Conffiles, std::less<>> conffiles_;  // by NAME and by NAME:ARCH
    std::vector<std::string> stems_;
    std::vector<Claim> claims_;  // by key
};

/// For Tree::is_packaged; empty if `root` has no database. dpkg forgets the files of a package
/// that is removed, so the manifest has to remember them. An edited conffile is the user's own.
std::function<bool(std::string_view)> packaged_paths(const std::string& root, const Notify& notify);

/// For Header::packages; empty unless the scope watches a database that can be read.
PackageVersions installed_packages(const std::string& root, const Scope& scope);

}  // namespace fhash
