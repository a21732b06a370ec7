#pragma once

#include "base/notice.hpp"
#include "fs/sorter.hpp"
#include "lists/catalog.hpp"
#include "text/input.hpp"

namespace fhash {

/// Collects what a store holds, in bounded memory. All paths are relative to its folder.
class StoreIndex {
public:
    /// `folder` is as the user has named it.
    StoreIndex(std::string folder, const Notify& notify);

    const std::string& root() const { return catalog_.root; }
    /// The path to open, and to show in a message.
    std::string place_of(std::string_view path) const;
    bool has_folder(std::string_view path) const;
    bool has(std::string_view path) const;
    /// Throws unless it is a regular file.
    Input open(std::string_view path) const;

    /// The names in a folder, but for hidden ones. None if it is not there.
    std::vector<std::string> names_in(const std::string& folder);
    /// All that is not a folder below one, relative to that.
    void for_each_file(const std::string& folder,
                       const std::function<void(const std::string&, FileType)>& visit);

    /// The file at `place` should have that digest. Unless something gives it a name, its place is.
    void add(const std::string& place, const Checksum& checksum, const std::string& name = "");
    /// Nothing tells what the file should hold.
    void add_unknown(const std::string& path);
    void add_unfinished(const std::string& path);
    /// A blob that nothing refers to, where that is a sign of a loss.
    void add_orphan(const std::string& path);
    /// Any file that has not been added is new, but for these.
    void set_complete(std::vector<std::string> ignored);
    /// Any other file is not looked at. `part` says which are, for the summary.
    void set_part(std::string part) { catalog_.part = std::move(part); }
    void report(Severity severity, const std::string& text);

    /// Each place once, with all its names.
    Catalog finish();

private:
    /// Files that get one message between them.
    struct Examples {
        std::string first;
        std::uint64_t count = 0;
    };

    void report(Severity severity, const Examples& examples, std::string_view problem);

    std::string folder_;
    const Notify& notify_;
    Catalog catalog_;
    Sorter<std::string> sorter_{24 * mib};
    Examples unknown_;
    Examples unfinished_;
    Examples orphans_;
};

// Each returns false, and adds nothing, unless the folder is of its kind.
bool index_hugging_face(StoreIndex& store);
bool index_ollama(StoreIndex& store);
bool index_oci_layout(StoreIndex& store);
bool index_git_lfs(StoreIndex& store);

}  // namespace fhash
