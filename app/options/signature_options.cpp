// The options that sign a manifest or demand a signature.
#include "app/options/table.hpp"

namespace fhash::app {
namespace {

constexpr OptionInfo signatures_rows[] = {
    {"--sign", "KEY", "sum* copy convert*", "Sign the result with this secret key",
     R"(Sign each manifest, list or MHL chain that is written; see fhash-keygen(1).)"},

    {"--sign", "KEY", "update*", "Check the old signature, and sign with this key",
     R"(Check the old signature, and sign the new generation. A signed manifest needs this
        option, and an unsigned one refuses it: fhash-convert(1) gives a manifest its first
        signature.)"},

    {"--pubkey", "FILE", "verify* repair diff info*", "Demand a signature by this key",
     R"(Use only manifests and lists that this key has signed; see fhash-keygen(1).)"},

    {"--pubkey", "FILE", "update", "Check the old signature with this key",
     R"(Check the old signature with this key and not with that of `--sign`, to change keys or
        to sign elsewhere.)"},

    {"--min-generation", "N|PATH", "verify update repair info", "Refuse a manifest that is older",
     R"(Refuse a manifest whose generation is below N. A PATH, with a slash in it, is a file in
        which fhash remembers the newest; see fhash-baseline(5).)"},

    {"-o,--output", "FILE", "update", "Write the result there, to be signed elsewhere",
     R"(Write the next generation to FILE, unsigned, and leave the manifest as it is; see
        SIGNING ELSEWHERE.)"},
};

}  // namespace

extern const OptionGroup signatures_group{"Signatures", signatures_rows};

}  // namespace fhash::app
