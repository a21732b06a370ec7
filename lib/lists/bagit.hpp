// The files that describe a BagIt bag (RFC 8493).
#pragma once

#include <map>

#include "base/notice.hpp"
#include "lists/listed.hpp"
#include "text/input.hpp"

namespace fhash {

inline constexpr std::string_view bag_declaration_name = "bagit.txt";
inline constexpr std::string_view bag_payload_folder = "data";

struct BagDeclaration {
    /// Throws a Failure unless `input` is a bagit.txt.
    static BagDeclaration read(Input& input);

    /// Before 1.0, a percent sign stood for itself, and a tag manifest could list what it liked.
    bool is_draft = false;
};

/// manifest-ALGORITHM.txt or tagmanifest-ALGORITHM.txt.
struct BagManifest {
    /// Nothing for any other file's name.
    static std::optional<BagManifest> named(std::string_view name);

    std::string name;
    bool lists_payload = true;
    const Algorithm* algorithm = nullptr;  // null: one that we lack
};

/// By path. A bag's manifests may each have another order, so they meet in memory.
using BagFiles = std::map<std::string, std::vector<Checksum>, std::less<>>;

/// Adds what `input` lists to `files`. Bad lines, and paths that lead out of their part of the
/// bag, are reported as errors and left out.
void read_bag_manifest(Input& input, const BagManifest& manifest, BagDeclaration declaration,
                       const Notify& notify, BagFiles& files);

}  // namespace fhash
