#pragma once

#include <map>
#include <string>
#include <vector>

namespace fhash {

/// The files and folders that `update --accept` names.
class Accepted {
public:
    /// A name may be absolute, relative to the current folder, or as the manifest has it.
    Accepted(const std::vector<std::string>& names, const std::string& root);

    bool empty() const { return names_.empty(); }
    /// `path` is as the manifest has it.
    bool covers(std::string_view path);
    /// Throws if a name has covered nothing, which is most likely a typing error.
    void expect_all_used() const;

private:
    struct Name {
        std::string given;
        bool used = false;
    };

    std::vector<Name> names_;
    std::multimap<std::string, std::size_t, std::less<>> meanings_;  // a path, and which name
};

}  // namespace fhash
