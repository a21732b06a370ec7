#pragma once

#include "app/cli/options.hpp"
#include "sign/trust.hpp"

namespace fhash::app {

/// Whether to believe a manifest.
class TrustFlags {
public:
    Option pubkey_option() {
        return text("--pubkey", "FILE", "Demand a signature by this key", key_path_);
    }
    Options options() {
        return grouped("Trust", {
                                    pubkey_option(),
                                    parsed("--min-generation", "N",
                                           "Refuse a manifest older than this", min_generation_,
                                           [](const std::string& word) {
                                               return parse_whole_number(word, 0, UINT64_MAX);
                                           }),
                                });
    }

    Trust load() const {
        return {key_path_.empty() ? std::nullopt : std::optional(PublicKey::load(key_path_)),
                min_generation_};
    }

private:
    std::string key_path_;
    std::optional<std::uint64_t> min_generation_;
};

}  // namespace fhash::app
