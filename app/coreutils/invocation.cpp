#include "app/coreutils/invocation.hpp"

#include <getopt.h>

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "app/coreutils/quoting.hpp"

namespace fhash::coreutils {
namespace {

enum LongOnly { ignore_missing = 256, quiet, status, strict, tag, help, version };

// The order shows in the message about an ambiguous abbreviation. Only b2sum has the first.
constexpr option long_options[] = {
    {"length", required_argument, nullptr, 'l'},
    {"check", no_argument, nullptr, 'c'},
    {"ignore-missing", no_argument, nullptr, ignore_missing},
    {"quiet", no_argument, nullptr, quiet},
    {"status", no_argument, nullptr, status},
    {"warn", no_argument, nullptr, 'w'},
    {"strict", no_argument, nullptr, strict},
    {"tag", no_argument, nullptr, tag},
    {"zero", no_argument, nullptr, 'z'},
    {"binary", no_argument, nullptr, 'b'},
    {"text", no_argument, nullptr, 't'},
    {"help", no_argument, nullptr, help},
    {"version", no_argument, nullptr, version},
    {},
};

/// False for a word that getopt_long has refused and reported.
bool take_option(int code, Invocation& invocation) {
    switch (code) {
        case 'b': invocation.binary = true; break;
        case 'c': invocation.task = Task::check; break;
        case 't': invocation.binary = false; break;
        case 'w': invocation.verbosity = Verbosity::warn; break;
        case 'z': invocation.nul_terminated = true; break;
        case ignore_missing: invocation.ignore_missing = true; break;
        case quiet: invocation.verbosity = Verbosity::quiet; break;
        case status: invocation.verbosity = Verbosity::status; break;
        case strict: invocation.strict = true; break;
        case tag: invocation.binary = invocation.tagged = true; break;
        case help: invocation.task = Task::help; break;
        case version: invocation.task = Task::version; break;
        default: return false;
    }
    return true;
}

std::string option_for_checking(const Invocation& invocation) {
    if (invocation.ignore_missing) return "--ignore-missing";
    if (invocation.verbosity == Verbosity::status) return "--status";
    if (invocation.verbosity == Verbosity::quiet) return "--quiet";
    if (invocation.verbosity == Verbosity::warn) return "--warn";
    return invocation.strict ? "--strict" : "";
}

/// Why the options do not go together, or "".
std::string conflict_in(const Invocation& invocation) {
    if (invocation.tagged && invocation.binary == false)
        return "--tag does not support --text mode";
    if (invocation.task == Task::sum) {
        const std::string name = option_for_checking(invocation);
        if (name.empty()) return "";
        return "the " + name + " option is meaningful only when verifying checksums";
    }
    if (invocation.nul_terminated)
        return "the --zero option is not supported when verifying checksums";
    if (invocation.tagged) return "the --tag option is meaningless when verifying checksums";
    if (invocation.binary.has_value())
        return "the --binary and --text options are meaningless when verifying checksums";
    return "";
}

std::string program_name(const Algorithm& algorithm) {
    return has_many_lengths(algorithm) ? "b2sum" : std::string(algorithm.name) + "sum";
}

void complain(const char* program, const std::string& text) {
    std::fprintf(stderr, "%s: %s\n", program, text.c_str());
}

std::string invalid_length(const char* word) { return "invalid length: " + locale_quoted(word); }

/// False after an error, which has then been reported.
bool take_length(const char* program, const char* word, Invocation& invocation) {
    char* end = nullptr;
    errno = 0;
    invocation.length = std::strtoumax(word, &end, 10);
    if (end == word || *end != '\0' || std::strchr(word, '-') != nullptr) {
        complain(program, invalid_length(word));
    } else if (errno == ERANGE) {
        complain(program, invalid_length(word) + ": " + std::strerror(EOVERFLOW));
    } else if (invocation.length % 8 != 0) {
        complain(program, invalid_length(word));
        complain(program, "length is not a multiple of 8");
    } else {
        return true;
    }
    return false;
}

}  // namespace

bool has_many_lengths(const Algorithm& algorithm) { return algorithm.name == "blake2b"; }

const Algorithm* blake2b_of_bits(std::uint64_t bits) {
    return bits > 0 && bits % 8 == 0 && bits / 8 <= Digest::max_size ? &blake2b_of_size(bits / 8)
                                                                     : nullptr;
}

std::optional<Invocation> parse_invocation(const Algorithm& algorithm, int argc, char** argv) {
    const auto refuse = [program = argv[0]](const std::string& reason) {
        if (!reason.empty()) complain(program, reason);
        std::fprintf(stderr, "Try '%s --help' for more information.\n", program);
        return std::nullopt;
    };
    Invocation invocation{algorithm};
    const char* const letters = has_many_lengths(algorithm) ? "l:bctwz" : "bctwz";
    const option* const words = has_many_lengths(algorithm) ? long_options : long_options + 1;
    const char* length = "";
    for (int code = 0; (code = getopt_long(argc, argv, letters, words, nullptr)) != -1;) {
        if (code == 'l') {
            length = optarg;
            if (!take_length(argv[0], length, invocation)) return std::nullopt;
        } else if (!take_option(code, invocation)) {
            return refuse("");
        }
        if (code == help || code == version) return invocation;
    }
    if (invocation.length > 0 && blake2b_of_bits(invocation.length) == nullptr) {
        complain(argv[0], invalid_length(length));
        complain(argv[0],
                 "maximum digest length for " + locale_quoted(algorithm.tag) + " is 512 bits");
        return std::nullopt;
    }
    if (const std::string conflict = conflict_in(invocation); !conflict.empty())
        return refuse(conflict);
    invocation.operands.assign(argv + optind, argv + argc);
    if (invocation.operands.empty()) invocation.operands.emplace_back("-");
    return invocation;
}

std::string help_text(const Algorithm& algorithm) {
    const std::string name = program_name(algorithm);
    const char* const length_option =
        has_many_lengths(algorithm)
            ? "  -l, --length=BITS     Digest length: a multiple of 8, up to 512 (the default)\n"
            : "";
    return "Usage: " + name + " [OPTION]... [FILE]...\nThis is fhash, standing in for GNU " + name +
           ".\nIt prints the " + std::string(algorithm.tag) +
           R"( digest of each FILE; no FILE, or -, is standard input.

Options:
)" + length_option +
           R"(  -b, --binary          Mark each name with *; the digest is the same
  -t, --text            Mark each name with a space (the default)
      --tag             Print BSD-style lines, which name the algorithm
  -z, --zero            End lines with NUL, and leave names unescaped
  -c, --check           Take each FILE as a list of digests, and check them
      --help            Show this help
      --version         Show the version

With --check:
      --ignore-missing  Pass over listed files that do not exist
      --quiet           Leave out the lines that say OK
      --status          Print no results; the exit code tells
      --strict          Fail if a line is malformed
  -w, --warn            Report each malformed line

Exit codes: 0 all is well, 1 anything else.
More: man fhash-coreutils
)";
}

std::string version_text(const Algorithm& algorithm) {
    return program_name(algorithm) + " (fhash) " FHASH_VERSION
                                     "\nFollows the behaviour of GNU coreutils 9.1.\n";
}

}  // namespace fhash::coreutils
