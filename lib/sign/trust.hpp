#pragma once

#include "base/notice.hpp"
#include "sign/keys.hpp"
#include "text/input.hpp"

namespace fhash {

/// The checks that a manifest or list must pass before its content is trusted.
struct Trust {
    std::optional<PublicKey> key;
    std::optional<std::uint64_t> min_generation;

    /// Opens the file at `path`, and checks its signature if there is a key.
    Input open(const std::string& path, const Notify& notify) const;
    /// `generation` is empty for a list, which has none.
    void check_generation(const Input& input, std::optional<std::uint64_t> generation) const;
};

}  // namespace fhash
