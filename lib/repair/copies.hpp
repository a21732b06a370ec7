#pragma once

#include <map>

#include "entry/entry.hpp"
#include "pipeline/executor.hpp"

namespace fhash::repair {

/// Finds the places at which some contents may also lie.
class Copies {
public:
    /// Each of `from` is a folder or a manifest. A folder's own manifest is looked for under each
    /// of `manifest_names`. Throws a Failure for one that is not there.
    Copies(const std::vector<std::string>& from, const std::vector<std::string>& manifest_names);

    void want(const Checksums& content);
    /// After all of want(): reads the copies' manifests.
    void search(Executor& executor);
    /// Or any other record of a folder.
    void consider(const std::string& root, const Entry& recorded);

    /// Under any of these relative paths in each copy, and where the records have that content.
    std::vector<Location> places_of(const Checksums& content,
                                    const std::vector<std::string>& paths) const;

private:
    struct Manifest {
        std::string path;
        std::string root;  // of the copy that it was found in; "" if the user named it
    };

    void search(Executor& executor, const Manifest& manifest);

    std::vector<std::string> roots_;
    std::vector<Manifest> manifests_;
    std::map<Digest, std::vector<Location>> by_content_;
};

}  // namespace fhash::repair
