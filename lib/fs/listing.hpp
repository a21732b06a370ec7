#pragma once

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

    /// With `follow_links`, a link has the type of what it leads to, if it leads anywhere.
    static Result<Listing> read(int folder, bool follow_links);

    std::size_t size() const { return items_.size(); }
    Name operator[](std::size_t index) const;

private:
    struct Item {
        std::uint64_t offset : 40;
        std::uint64_t length : 16;
        std::uint64_t type : 8;
    };

    void add(std::string_view name, FileType type);
    std::string_view sort_key(Item item) const { return {&keys_[item.offset], item.length}; }

    std::string keys_;
    std::vector<Item> items_;
};

}  // namespace fhash
