#pragma once

#include <functional>
#include <map>
#include <span>

#include "base/notice.hpp"
#include "fs/resolver.hpp"
#include "lists/dpkg_layout.hpp"

namespace fhash {

/// What dpkg says of the files below one root. Paths are as a walk finds them there.
class DpkgDatabase {
public:
    static constexpr std::string_view folder = "var/lib/dpkg";

    /// A package, or a group of update-alternatives.
    struct Owner {
        /// The database's files that list its paths and their digests. The second may be "".
        std::string list;
        std::string sums;
    };
    struct Claim {
        std::uint64_t path_key;
        std::uint32_t owner;
        bool has_md5 = false;
        bool is_excluded = false;
        bool is_conffile = false;
        std::array<std::uint8_t, 16> md5{};
    };
    struct Override {
        std::uint32_t uid;
        std::uint32_t gid;
        std::uint16_t mode;
    };

    static bool is_below(const std::string& root);
    /// `root` is a real path. Throws a Failure if the database cannot be read.
    DpkgDatabase(std::string root, bool with_digests);

    std::span<const Claim> claims_on(std::string_view path) const;
    const std::vector<Owner>& owners() const { return owners_; }
    /// `package` as the names in info/ begin.
    bool knows(std::string_view package) const;
    /// Those of dpkg-statoverride.
    const std::map<std::string, Override, std::less<>>& overrides() const { return overrides_; }
    /// Where a link at `path` leads in the end, as after chroot. That need not exist.
    std::string destination_of(const std::string& path, const std::string& target);

private:
    struct Package {
        std::vector<std::pair<std::string, std::string>> conffiles;  // and their MD5
    };

    std::string read(const std::string& name, bool is_optional) const;
    std::string without_linked_folders(std::string_view path);
    void read_status();
    void read_package(const std::string& name, const Package& package, bool with_digests);
    void read_alternatives(const std::string& name);
    void read_overrides();

    std::string root_;
    DpkgLayout layout_;
    Resolver resolver_;
    std::map<std::string, std::string, std::less<>> real_folders_;
    std::map<std::string, Package, std::less<>> packages_;  // by NAME and by NAME:ARCH
    std::vector<Owner> owners_;
    std::vector<Claim> claims_;  // by key
    std::map<std::string, Override, std::less<>> overrides_;
};

/// For Tree::is_packaged; empty if `root` has no database. dpkg forgets the files of a package
/// that is removed, so the manifest has to remember them.
std::function<bool(std::string_view)> packaged_paths(const std::string& root, const Notify& notify);

}  // namespace fhash
