#include "container/member_index.hpp"

#include "base/limits.hpp"
#include "base/little_endian.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "entry/content.hpp"

namespace fhash {
namespace {

constexpr std::size_t number_size = sizeof(std::uint32_t);

std::uint64_t name_key(std::string_view path, std::uint32_t number) {
    return text_key(path) << 32 | number;
}

}  // namespace

std::string MemberIndex::path_of(std::string stored) const {
    if (stored.size() > limits::path_length) throw Failure(name_ + ": a member's name is too long");
    if (is_plain_relative(stored)) return stored;
    std::string path;
    for (std::string_view rest = stored; !rest.empty();) {
        const std::string_view part = take_until(rest, "/");
        if (!part.empty() && part != ".") path.append(path.empty() ? "" : "/").append(part);
    }
    if (!path.empty() && !is_plain_relative(path))
        throw Failure(name_ + ": the name of its member " + stored + " may lead outside it");
    return path.empty() ? "." : path;
}

std::uint32_t MemberIndex::store(const Entry& entry) {
    if (slots_.size() == UINT32_MAX) throw Failure(name_ + ": has too many members");
    const auto number = static_cast<std::uint32_t>(slots_.size());
    slots_.push_back({entries_.add(entry), number});
    return number;
}

void MemberIndex::add(const Entry& member) {
    const std::uint32_t number = store(member);
    if (member.path == ".") {
        if (!member.is_folder()) throw Failure(name_ + ": has a member without a name");
        return;
    }
    names_.push_back(name_key(member.path, number));
    if (member.is_file() && !member.target.empty()) links_.push_back(number);
    std::string key = member.order_key() + '\0';
    append_little_endian(key, number, number_size);
    keys_.add(std::move(key));
}

std::optional<std::uint32_t> MemberIndex::last_named(std::string_view path,
                                                     std::uint32_t before) const {
    const std::uint64_t key = name_key(path, before);
    for (auto name = std::ranges::lower_bound(names_, key);
         name != names_.begin() && *--name >> 32 == key >> 32;) {
        const auto number = static_cast<std::uint32_t>(*name);
        if (get(number).path == path) return number;
    }
    return std::nullopt;
}

void MemberIndex::resolve_link(std::uint32_t number) {
    const Entry link = get(number);
    const auto target = last_named(path_of(link.target), number);
    Entry linked = target ? get(*target) : Entry();
    if (!target || linked.is_folder())
        throw Failure(name_ + ": " + link.path + " is a hard link to " + link.target +
                      ", which is not an earlier file in the archive");
    // pax lets a link repeat the content. GNU tar ignores that, and bsdtar writes it to both names.
    if (link.size > 0U && (link.size != linked.size || link.checksums != linked.checksums))
        throw Failure(name_ + ": " + link.path + " is a hard link with a content of its own");
    linked.path = link.path;
    slots_[number] = {entries_.add(linked), slots_[*target].content};
}

/// `folder` is the order key of the deepest that is known to be in place.
void MemberIndex::place(std::string_view key, std::uint32_t number, std::string& folder) {
    const bool is_folder = key.ends_with('/');
    const std::string_view path = key.substr(0, key.size() - (is_folder ? 1 : 0));
    const auto next = std::ranges::upper_bound(names_, name_key(path, number));
    const bool may_be_replaced = next != names_.end() && *next >> 32 == name_key(path, 0) >> 32;
    if (const auto last = may_be_replaced ? last_named(path) : std::nullopt;
        last && *last != number) {
        const Entry earlier = get(number);
        if (earlier.is_file() && earlier.checksums != get(*last).checksums)
            replaced_.push_back(number);
        return;
    }

    while (!key.starts_with(folder)) folder.erase(folder.rfind('/', folder.size() - 2) + 1);
    for (std::size_t slash = 0; (slash = path.find('/', folder.size())) != std::string::npos;) {
        const std::string parent(path.substr(0, slash));
        if (last_named(parent))
            throw Failure(name_ + ": has " + std::string(path) + ", but " + parent +
                          " is not a folder");
        order_.push_back(store({.path = parent, .type = FileType::dir}));
        folder = parent + '/';
    }
    if (is_folder) folder = key;
    order_.push_back(number);
}

void MemberIndex::seal() {
    std::ranges::sort(names_);
    for (const std::uint32_t number : std::exchange(links_, {})) resolve_link(number);
    const std::size_t stored = slots_.size();
    std::string folder;
    keys_.drain([&](std::string_view key) {
        const std::size_t size = key.size() - number_size;
        place(key.substr(0, size - 1),
              static_cast<std::uint32_t>(from_little_endian(key.substr(size))), folder);
    });
    const auto implied = static_cast<std::ptrdiff_t>(names_.size());
    for (auto number = static_cast<std::uint32_t>(stored); number < slots_.size(); ++number)
        names_.push_back(name_key(get(number).path, number));
    std::sort(names_.begin() + implied, names_.end());
    std::inplace_merge(names_.begin(), names_.begin() + implied, names_.end());
}

std::optional<Entry> MemberIndex::find(std::string_view path) const {
    const auto number = last_named(path);
    return number ? std::optional(get(*number)) : std::nullopt;
}

std::optional<std::uint32_t> MemberIndex::content_of(std::string_view path) const {
    const auto number = last_named(path);
    if (!number || !get(*number).is_file()) return std::nullopt;
    return slots_[*number].content;
}

}  // namespace fhash
