#pragma once

#include <optional>

#include "base/notice.hpp"
#include "lists/dpkg_layout.hpp"
#include "lists/listed.hpp"

namespace fhash {

/// The PACKAGE.md5sums files of one system, read as dpkg means them.
class DpkgLists {
public:
    /// The system's root, if the real path `list` is that of such a file in dpkg's database.
    static std::optional<std::string> root_of(const std::string& list);

    explicit DpkgLists(std::string root);

    const std::string& root() const { return root_; }
    /// Call before the lines of each list.
    void open(const std::string& list);
    /// Gives `file` its path after diversions. False if dpkg has no such file on the disk:
    /// path-exclude has kept it out, or another package has replaced it.
    bool place(Listed& file, const std::function<Location(const std::string&)>& locate,
               const Notify& notify);

private:
    /// Sorted hashes of paths.
    using Paths = std::vector<std::size_t>;

    bool is_replaced(const std::string& path);

    std::string root_;
    DpkgLayout layout_;
    std::string package_;
    Paths own_paths_;
    std::optional<Paths> all_paths_;
    bool noted_ = false;
};

}  // namespace fhash
