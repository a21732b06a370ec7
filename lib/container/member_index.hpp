#pragma once

#include <deque>

#include "entry/entry_spool.hpp"
#include "fs/sorter.hpp"

namespace fhash {

/// What extracting a sequence of members would leave, in about 40 bytes of memory for each.
class MemberIndex {
public:
    /// `name` is the container's, for messages.
    explicit MemberIndex(std::string name) : name_(std::move(name)) {}

    /// A stored name as extraction takes it; "." for the top. Throws if it has "..".
    std::string path_of(std::string stored) const;
    /// In the container's order, with such a path. A file with a `target` is a hard link.
    void add(const Entry& member);
    /// Resolves hard links, lets the last of each name stand, adds the folders that are implied,
    /// and sorts. Throws where extraction would fail, or differ between tools.
    void seal();

    std::size_t size() const { return order_.size(); }
    /// In path order.
    Entry operator[](std::size_t index) const { return get(order_[index]); }
    /// The files that a later member of their name has replaced with something else.
    std::size_t replaced_count() const { return replaced_.size(); }
    Entry replaced(std::size_t index) const { return get(replaced_[index]); }
    std::optional<Entry> find(std::string_view path) const;
    /// The place, in the container's order, of the member that holds this file's content.
    std::optional<std::uint32_t> content_of(std::string_view path) const;

private:
    struct Slot {
        EntrySpool::Handle handle;
        std::uint32_t content;
    };

    Entry get(std::uint32_t number) const { return entries_.get(slots_[number].handle); }
    std::uint32_t store(const Entry& entry);
    std::optional<std::uint32_t> last_named(std::string_view path,
                                            std::uint32_t before = UINT32_MAX) const;
    void resolve_link(std::uint32_t number);
    void place(std::string_view key, std::uint32_t number, std::string& folder);

    std::string name_;
    EntrySpool entries_{32 * mib};
    std::deque<Slot> slots_;
    /// Half a path's hash, and its member's number. Sorted once sealed.
    std::vector<std::uint64_t> names_;
    std::vector<std::uint32_t> links_;
    std::vector<std::uint32_t> order_;
    std::vector<std::uint32_t> replaced_;
    /// Of each member: its order key, a NUL and its number.
    Sorter<std::string> keys_{18 * mib};
};

}  // namespace fhash
