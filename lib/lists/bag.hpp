#pragma once

#include "lists/bagit.hpp"
#include "sign/trust.hpp"

namespace fhash {

/// The top folder of a bag, on the disk or packed.
struct BagFolder {
    /// For messages.
    std::string name;
    /// What it holds, and whether each is a regular file.
    std::map<std::string, bool, std::less<>> names;
    /// With `is_signed`, the file must pass what is demanded of its signature.
    std::function<Input(const std::string& name, bool is_signed)> open;
    /// Whether anything in the bag has this path.
    std::function<bool(const std::string& path)> contains;
};

/// What all the manifests of a BagIt bag say.
struct Bag {
    /// Whether the folder has a bagit.txt.
    static bool is_at(const std::string& folder);
    /// What makes the bag invalid is reported as an error.
    static Bag read(const std::string& folder, const Trust& trust, const Notify& notify);
    static Bag read(const BagFolder& folder, const Notify& notify);

    BagFiles payload;
    BagFiles tag_files;
    std::vector<BagField> info;
    std::optional<PayloadOxum> oxum;
};

}  // namespace fhash
