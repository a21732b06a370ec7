// The files by which stores name their contents. Each parser throws a Failure for malformed input.
#pragma once

#include "hash/checksums.hpp"
#include "text/input.hpp"

namespace fhash {

/// Hugging Face's name for a content: its SHA-256, or git's id of a small one.
std::optional<Checksum> parse_hub_digest(std::string_view hex);
/// Gives each file of a commit in trees/COMMIT.json that has a digest.
void read_hub_tree(Input& input,
                   const std::function<void(const std::string& path, const Checksum&)>& take);

/// What an OCI index or manifest, or one of Ollama's, says of a blob.
struct ImagePart {
    enum class Role { manifest, config, layer };

    Role role = Role::layer;
    /// Of "sha256:HEX". Both are safe in a path.
    std::string algorithm;
    std::string hex;
    /// A tag, platform, file name or kind of layer; "" if it has none.
    std::string name;
    /// Its content is inline or at a URL, so a store need not have it.
    bool is_external = false;
};

std::vector<ImagePart> read_image_parts(Input& input);

struct GitIndexEntry {
    std::string path;
    Digest id;
    /// Of the file that was checked out, modulo 4 GiB.
    std::uint32_t size = 0;
    /// False outside a sparse checkout, and in a conflict.
    bool is_checked_out = true;
};

/// Versions 2 to 4. `id_size` is that of the repository's digests.
void read_git_index(Input& input, std::size_t id_size,
                    const std::function<void(const GitIndexEntry&)>& take);

}  // namespace fhash
