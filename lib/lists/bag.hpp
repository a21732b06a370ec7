#pragma once

#include "lists/bagit.hpp"
#include "sign/trust.hpp"

namespace fhash {

/// What all the manifests of a BagIt bag say.
struct Bag {
    /// Whether the folder has a bagit.txt.
    static bool is_at(const std::string& folder);
    /// What makes the bag invalid is reported as an error.
    static Bag read(const std::string& folder, const Trust& trust, const Notify& notify);

    BagFiles payload;
    BagFiles tag_files;
    std::vector<BagField> info;
    std::optional<PayloadOxum> oxum;
};

}  // namespace fhash
