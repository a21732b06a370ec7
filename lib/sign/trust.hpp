#pragma once

#include "base/notice.hpp"
#include "sign/keys.hpp"
#include "text/input.hpp"

namespace fhash {

/// The checks that a manifest or list must pass before its content is trusted.
struct Trust {
    std::optional<PublicKey> key;
    std::optional<std::uint64_t> min_generation;
    /// If not "", it holds the highest generation that has been trusted.
    std::string generation_file;

    /// Opens the file at `path`, and checks its signature if there is a key.
    Input open(const std::string& path, const Notify& notify) const;
    /// `generation` is empty for a list, which has none.
    void check_generation(const Input& input, std::optional<std::uint64_t> generation) const;
    /// Raises the number in `generation_file`.
    void remember_generation(std::uint64_t generation) const;
};

/// 0 if the file is not there yet. Throws if it holds anything but a number.
std::uint64_t remembered_generation(const std::string& path);

}  // namespace fhash
