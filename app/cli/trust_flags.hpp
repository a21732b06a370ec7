#pragma once

#include "app/cli/options.hpp"
#include "sign/trust.hpp"

namespace fhash::app {

inline Option pubkey_option(Trust& trust) {
    return {"--pubkey", "FILE", "Demand a signature by this key",
            [&trust](const std::string& path) { trust.key = PublicKey::load(path); }};
}

/// Whether to believe a manifest: for verify and update.
struct TrustFlags {
    Options options() {
        return {
            pubkey_option(trust),
            parsed("--min-generation", "N", "Refuse a manifest older than this",
                   trust.min_generation,
                   [](const std::string& word) { return parse_whole_number(word, 0, UINT64_MAX); }),
        };
    }

    Trust trust;
};

}  // namespace fhash::app
