#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hash/algorithm.hpp"

namespace fhash::coreutils {

enum class Task { sum, check, help, version };

/// How much --check says. Each level includes the ones before it.
enum class Verbosity { status, quiet, normal, warn };

/// What the command line asks for.
struct Invocation {
    const Algorithm& algorithm;
    Task task = Task::sum;
    std::vector<std::string> operands;

    std::uint64_t length = 0;  // b2sum's, in bits; 0 is the longest
    bool tagged = false;
    bool nul_terminated = false;
    std::optional<bool> binary;  // only changes the mark before a name

    Verbosity verbosity = Verbosity::normal;
    bool ignore_missing = false;
    bool strict = false;
};

/// Only b2sum has: --length chooses one, and in a list each line does.
bool has_many_lengths(const Algorithm& algorithm);
/// Null unless b2sum has a digest of this length.
const Algorithm* blake2b_of_bits(std::uint64_t bits);

/// Nothing after a usage error, which has then been reported.
std::optional<Invocation> parse_invocation(const Algorithm& algorithm, int argc, char** argv);

std::string help_text(const Algorithm& algorithm);
std::string version_text(const Algorithm& algorithm);

}  // namespace fhash::coreutils
