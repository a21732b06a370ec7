#include "base/nearest_word.hpp"

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

namespace fhash {
namespace {

/// How many letters must be added, dropped, replaced or swapped with a neighbour.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::vector<std::size_t>> cost(a.size() + 1,
                                               std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i) {
        for (std::size_t j = 0; j <= b.size(); ++j) {
            std::size_t& least = cost[i][j] = i + j;
            if (i == 0 || j == 0) continue;
            least = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                              cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = std::min(least, cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a.size()][b.size()];
}

}  // namespace

std::string_view nearest_word(std::string_view typed, std::span<const std::string_view> words) {
    constexpr std::size_t longest = 64;
    if (typed.size() < 2 || typed.size() > longest) return {};
    std::string lower(typed);
    for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));

    const std::size_t most_slips = typed.size() < 6 ? 1 : 2;
    std::string_view nearest;
    std::size_t least = SIZE_MAX;
    for (const std::string_view word : words) {
        const std::size_t distance = edit_distance(lower, word);
        const bool abbreviates = typed.size() > 2 && word.starts_with(lower);
        if ((distance > most_slips && !abbreviates) || distance >= least) continue;
        nearest = word;
        least = distance;
    }
    return nearest;
}

}  // namespace fhash
