// The options that sign a manifest or demand a signature.
#include "app/options/table.hpp"

namespace fhash::app {
namespace {

constexpr OptionInfo signatures_rows[] = {
    {"--sign", "KEY", "sum* copy convert*", "Sign the result with this secret key",
     R"(Sign each manifest, list or MHL chain that is written, into its name with `.minisig`
        added; see fhash-keygen(1).)"},

    {"--sign", "KEY", "update*", "Check the old signature, and sign with this key",
     R"(Check the old signature, and sign the new generation. A signed manifest needs this
        option, and an unsigned one refuses it: fhash-convert(1) gives a manifest its first
        signature.)"},

    {"--pubkey", "FILE", "verify* repair diff info*", "Demand a signature by this key",
     R"(Demand this key's signature of each manifest or list, before any path in it is opened.
        The bytes that are then used are the bytes that were checked. See fhash-keygen(1).)"},

    {"--pubkey", "FILE", "update", "Check the old signature with this key",
     R"(Check the old signature with this key and not with that of `--sign`, to change keys or
        to sign elsewhere.)"},

    {"--min-generation", "N|PATH", "verify update repair info", "Refuse a manifest that is older",
     R"(Refuse a manifest whose generation is below N, so that an old signed one cannot be put
        back. A value with a slash is the PATH of a file that holds N. It is created if need be,
        and raised to each generation that is trusted or written in place. Delete it when you
        begin a new manifest.)"},

    {"-o,--output", "FILE", "update", "Write the result there, to be signed elsewhere",
     R"(Write the next generation to FILE, unsigned, and leave the manifest as it is; see
        SIGNING ELSEWHERE.)"},
};

}  // namespace

extern const OptionGroup signatures_group{"Signatures", signatures_rows};

}  // namespace fhash::app
