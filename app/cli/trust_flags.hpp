#pragma once

#include "app/cli/options.hpp"
#include "sign/trust.hpp"

namespace fhash::app {

/// Whether to believe a manifest.
class TrustFlags {
public:
    Option pubkey_option() { return text("--pubkey", key_path_); }
    Options options() {
        const auto take = [this](const std::string& word) {
            const bool is_file = word.find('/') != std::string::npos;
            generation_file_ = is_file ? word : "";
            return is_file ? 0 : parse_whole_number(word, 0, UINT64_MAX);
        };
        return {pubkey_option(), parsed("--min-generation", min_generation_, take)};
    }

    const std::string& key_path() const { return key_path_; }
    Trust load() const {
        return {
            key_path_.empty() ? std::nullopt : std::optional(PublicKey::load(key_path_)),
            generation_file_.empty() ? min_generation_ : remembered_generation(generation_file_),
            generation_file_};
    }

private:
    std::string key_path_;
    std::string generation_file_;
    std::optional<std::uint64_t> min_generation_;
};

}  // namespace fhash::app
