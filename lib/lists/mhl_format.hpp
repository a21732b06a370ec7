// The single files of MHL 1.1 and ASC MHL 2.0; see fhash-mhl(5).
#pragma once

#include "lists/listed.hpp"
#include "text/input.hpp"

namespace fhash {

inline constexpr std::string_view mhl_folder_name = "ascmhl";
inline constexpr std::string_view mhl_chain_name = "ascmhl_chain.xml";

/// The path of the chain of that folder's history.
std::string mhl_chain_of(std::string_view folder);
/// By its name, or by how it begins.
bool looks_like_mhl(Input& input);
bool looks_like_mhl_chain(Input& input);

/// Those of ASC MHL, in the order in which its schema wants them.
AlgorithmList mhl_algorithms();
std::string_view mhl_element_name(const Algorithm& algorithm);
/// Hexadecimal, but SHA-512 as a C4 id.
std::string mhl_digest_text(const Checksum& checksum);
std::optional<Digest> parse_c4(std::string_view text);

const Algorithm& c4_algorithm();
/// The SHA-512 by which a chain or another manifest names a manifest.
Digest c4_of(Input& input);
/// 3 for 0003_card_2026-01-02_030405Z.mhl.
std::optional<std::uint64_t> mhl_generation_of(std::string_view name);

/// A manifest, as a chain or another manifest refers to it.
struct MhlLink {
    std::string path;
    /// Empty if nothing vouches for it.
    Digest c4;
    std::uint64_t generation = 0;
};

/// In the order of their generations.
std::vector<MhlLink> read_mhl_chain(Input& input);

struct MhlRecord {
    /// Without a checksum if the manifest has none that is known here.
    Listed file;
    std::string previous_path;
    bool is_folder = false;
    /// The digests are those of a file that did not match its history.
    bool failed = false;
};

/// What a manifest holds beside its records.
struct MhlManifest {
    bool is_asc = false;
    std::vector<std::string> ignored;
    std::vector<MhlLink> references;
};

/// Throws a Failure with the line for anything that is malformed.
MhlManifest read_mhl_manifest(Input& input, const std::function<void(MhlRecord)>& take);

}  // namespace fhash
