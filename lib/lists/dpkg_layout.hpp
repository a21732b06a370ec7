#pragma once

#include <map>
#include <string>
#include <vector>

namespace fhash {

/// What the text of a PACKAGE.list names, relative to the root.
std::vector<std::string_view> paths_in_dpkg_list(std::string_view list);

/// Where dpkg has put the files that its packages list. All paths are relative to the root, and
/// have no leading slash.
class DpkgLayout {
public:
    /// Reads the diversions and dpkg's configuration under `root`. Neither need exist; one that
    /// cannot be read throws a Failure.
    explicit DpkgLayout(const std::string& root);

    /// Where that package's copy of `path` lies, after diversions and the links of a merged /usr.
    /// `package` has no :ARCH.
    std::string place(std::string_view package, std::string_view path) const;
    /// The same after diversions alone.
    std::string_view diverted(std::string_view package, std::string_view path) const;
    /// Whether path-exclude keeps dpkg from installing `path`, as a package lists it.
    bool is_excluded(std::string_view path) const;

private:
    struct Diversion {
        std::string to;
        std::string by;  // the package that keeps the path; ":" for the administrator
    };
    struct Filter {
        std::string glob;
        bool excludes;
    };

    void read_diversions(const std::string& root);
    void read_filters(std::string_view config);

    std::map<std::string, Diversion, std::less<>> diversions_;
    std::vector<Filter> filters_;
    std::vector<std::string_view> merged_;  // the top folders that are links into usr
};

}  // namespace fhash
