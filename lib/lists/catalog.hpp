#pragma once

#include <functional>

#include "lists/listed.hpp"

namespace fhash {

/// A list that is not lines of text, and has been read whole: an MHL file or history, or a store.
struct Catalog {
    /// Gives one file after another, and then nothing.
    using Reader = std::function<std::optional<Listed>()>;

    /// From the first file.
    std::function<Reader()> open;
    /// The real folder that its paths are relative to; "" if it does not say.
    std::string root;
    /// It names every file in that folder, but for those that `ignored` matches.
    bool is_complete = false;
    std::vector<std::string> ignored;
    /// For a store that is only a part of its folder: which, as in "only ...".
    std::string part;
    /// Some files have been left out, with an error.
    bool is_damaged = false;
};

}  // namespace fhash
