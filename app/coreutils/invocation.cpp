#include "app/coreutils/invocation.hpp"

#include <getopt.h>

#include <cstdio>

namespace fhash::coreutils {
namespace {

enum LongOnly { ignore_missing = 256, quiet, status, strict, tag, help, version };

// The order shows in the message about an ambiguous abbreviation.
constexpr option long_options[] = {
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

std::string program_name(const Algorithm& algorithm) { return std::string(algorithm.name) + "sum"; }

}  // namespace

std::optional<Invocation> parse_invocation(const Algorithm& algorithm, int argc, char** argv) {
    const auto refuse = [program = argv[0]](const std::string& reason) {
        if (!reason.empty()) std::fprintf(stderr, "%s: %s\n", program, reason.c_str());
        std::fprintf(stderr, "Try '%s --help' for more information.\n", program);
        return std::nullopt;
    };
    Invocation invocation{algorithm};
    for (int code = 0; (code = getopt_long(argc, argv, "bctwz", long_options, nullptr)) != -1;) {
        if (!take_option(code, invocation)) return refuse("");
        if (code == help || code == version) return invocation;
    }
    if (const std::string conflict = conflict_in(invocation); !conflict.empty())
        return refuse(conflict);
    invocation.operands.assign(argv + optind, argv + argc);
    if (invocation.operands.empty()) invocation.operands.emplace_back("-");
    return invocation;
}

std::string help_text(const Algorithm& algorithm) {
    const std::string name = program_name(algorithm);
    return "Usage: " + name + " [OPTION]... [FILE]...\nThis is fhash, standing in for GNU " + name +
           ".\nIt prints the " + std::string(algorithm.tag) +
           R"( digest of each FILE; no FILE, or -, is standard input.

Options:
  -b, --binary          Mark each name with *; the digest is the same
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
