#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "entry/selection.hpp"

namespace fhash {

/// The files and folders that --only or --accept names. A name may be absolute, relative to the
/// current folder, or as the manifest or list has it.
class NamedPaths {
public:
    NamedPaths(std::string option, const std::vector<std::string>& names);

    bool empty() const { return names_.empty(); }
    /// For a Selection; nothing if there are no names.
    using Paths = std::optional<std::vector<std::string>>;
    /// Works out what the names mean below `root`, which may be "" if there is no such folder, or
    /// below `other_root`. Throws if one leads outside.
    Paths resolve(const std::string& root, const std::string& other_root = "");
    /// A list's paths may be absolute, or lead out of its folder.
    Paths resolve_for_list(const std::string& root);
    /// Whether a name has been resolved to this very path.
    bool names(std::string_view path) const { return meanings_.contains(path); }
    /// An entry has this path. Safe from any thread.
    void notice(std::string_view path);
    /// Throws if a name has covered nothing, by a typing error or as it is left out.
    void expect_all_used() const;

private:
    struct Name {
        explicit Name(std::string name) : given(std::move(name)) {}

        std::string given;
        std::atomic<bool> used{false};
        bool exists = false;
    };

    std::vector<std::string> meanings_of(const std::string& name, const std::string& root) const;
    Paths resolved() const;

    std::string option_;
    std::deque<Name> names_;
    std::multimap<std::string, Name*, std::less<>> meanings_;
};

}  // namespace fhash
