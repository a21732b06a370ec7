#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "fs/status.hpp"

namespace fhash {

/// The names in one folder, in byte order, a folder sorting as "name/". A depth-first walk over
/// such listings meets whole paths in byte order. Compact, since a folder may hold millions.
class Listing {
public:
    struct Name {
        std::string_view text;
        FileType type;
    };

    /// The status of what the link of this name leads to.
    using Follow = std::function<Result<FileStatus>(const char* name)>;

    /// With `follow`, a link has the type of what it leads to, if it leads anywhere.
    static Result<Listing> read(int folder, const Follow& follow = {});
    /// Of the folder at a path, which may lead through links.
    static Result<Listing> of(const std::string& path);
    /// Only those of `names` that exist. The folder itself is not read.
    static Listing look_up(int folder, const std::vector<std::string>& names,
                           const Follow& follow = {});

    template <class Predicate>
    void erase_if(Predicate unwanted) {
        std::erase_if(items_, [&](Item item) { return unwanted(name_of(item)); });
    }
    /// How many names sort before `key`, or equal it.
    std::size_t count_through(std::string_view key) const;

    bool has_same_names(const Listing& other) const;

    std::size_t size() const { return items_.size(); }
    Name operator[](std::size_t index) const { return name_of(items_[index]); }

private:
    struct Item {
        std::uint64_t offset : 40;
        std::uint64_t length : 16;
        std::uint64_t type : 8;
    };

    Name name_of(Item item) const;
    void sort();
    void add(std::string_view name, FileType type);
    std::string_view sort_key(Item item) const { return {&keys_[item.offset], item.length}; }

    std::string keys_;
    std::vector<Item> items_;
};

}  // namespace fhash
