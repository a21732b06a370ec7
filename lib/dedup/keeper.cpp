#include "dedup/keeper.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/text.hpp"

namespace fhash::dedup {
namespace {

bool is_named_as_copy(const std::string& name) {
    constexpr std::array patterns{
        "*([0-9])*",         "*([0-9][0-9])*",    "* copy", "* copy[ .]*", "Copy of *", "*(*copy)*",
        "*conflicted copy*", "*.sync-conflict-*", "*.bak",  "*.orig",      "*.old",     "*~"};
    return std::any_of(patterns.begin(), patterns.end(), [&](const char* pattern) {
        return fnmatch(pattern, name.c_str(), FNM_CASEFOLD) == 0;
    });
}

/// "a 2.pdf" or "a-1.pdf" beside "a.pdf", before which they sort.
bool is_renumbered(std::string_view copy, std::string_view original) {
    const auto stem = std::mismatch(copy.begin(), copy.end(), original.begin(), original.end());
    const std::string_view extension(stem.second, original.end());
    std::string_view added(stem.first, copy.end());
    if (!added.ends_with(extension)) return false;
    added.remove_suffix(extension.size());
    return added.size() > 1 && added.find_first_of(" -_") == 0 &&
           added.find_first_not_of("0123456789", 1) == added.npos;
}

/// Lower is better.
auto keeper_rank(const KeeperCandidate& copy) {
    const bool stays_anyway = copy.place != Place::ordinary;
    return std::tuple(is_transient(copy.place), !copy.is_protected,
                      copy.is_link || is_private_to_whole(copy.place), !copy.needs_sidecar,
                      copy_marks(copy.path), !stays_anyway);
}

}  // namespace

std::size_t copy_marks(std::string_view path) {
    std::size_t marks = 0;
    while (!path.empty()) marks += is_named_as_copy(std::string(take_until(path, "/"))) ? 1 : 0;
    return marks;
}

std::size_t choose_keeper(std::span<const KeeperCandidate> copies) {
    std::size_t best = 0;
    auto best_rank = keeper_rank(copies[0]);
    for (std::size_t i = 1; i < copies.size(); ++i) {
        const auto rank = keeper_rank(copies[i]);
        if (rank < best_rank ||
            (rank == best_rank && is_renumbered(copies[best].path, copies[i].path))) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

}  // namespace fhash::dedup
