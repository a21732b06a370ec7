// Where the versions of a content disagree, and what could be right there. Pure.
#pragma once

#include <optional>
#include <vector>

#include "fs/extents.hpp"

namespace fhash::repair {

struct Dispute {
    std::uint64_t offset = 0;
    /// What each version has there, if that can be read. All are of one length.
    std::vector<std::optional<std::string>> readings;

    /// The different ones, the most common first. Before them, what the majority has in each byte.
    std::vector<std::string> variants() const;
    /// One reading is more common than any other.
    bool has_winner() const;
    std::uint64_t end() const;
};

/// One place where a file could have any of several contents.
struct Choice {
    std::uint64_t offset = 0;
    std::vector<std::string> variants;
};
using Choices = std::vector<Choice>;

inline constexpr std::size_t most_choices = 8;

/// Ways to put the disputed blocks, which are in order, as few enough choices to try them all:
/// block by block, only those without a majority, run by run, and byte by byte.
std::vector<Choices> ways_to_choose(const std::vector<Dispute>& blocks);

std::uint64_t combinations_of(const Choices& choices);
/// The variant that each choice has in the combination of that number.
std::vector<std::string_view> combination(const Choices& choices, std::uint64_t number);

}  // namespace fhash::repair
