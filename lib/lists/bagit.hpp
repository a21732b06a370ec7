// The files that describe a BagIt bag (RFC 8493).
#pragma once

#include <map>

#include "base/notice.hpp"
#include "lists/listed.hpp"
#include "text/input.hpp"

namespace fhash {

inline constexpr std::string_view bag_declaration_name = "bagit.txt";
inline constexpr std::string_view bag_info_name = "bag-info.txt";
inline constexpr std::string_view bag_fetch_name = "fetch.txt";
inline constexpr std::string_view bag_payload_folder = "data";

struct BagDeclaration {
    /// Throws a Failure unless `input` is a bagit.txt.
    static BagDeclaration read(Input& input);

    /// A line of a tag file as UTF-8.
    Result<std::string> decoded(std::string_view line) const;

    /// Before 1.0, a percent sign stood for itself, and a manifest need not list every file.
    bool is_draft = false;
    /// Of the other tag files; "" for Unicode.
    std::string encoding;
    /// Which bagit.txt must not have.
    bool has_byte_order_mark = false;
    /// Optional: whether the bag lacks `path`, but has a file under this other spelling.
    std::function<bool(const std::string& other, const std::string& path)> stands_in;
    /// Once one has, a path that comes twice may hide a lost file.
    bool has_stand_ins = false;
};

/// manifest-ALGORITHM.txt or tagmanifest-ALGORITHM.txt.
struct BagManifest {
    /// Nothing for any other file's name.
    static std::optional<BagManifest> named(std::string_view name);

    std::string name;
    bool lists_payload = true;
    const Algorithm* algorithm = nullptr;  // null: one that we lack
    std::string_view lacking;              // its name, if we know of it
};

/// By path. A bag's manifests may each have another order, so they meet in memory.
using BagFiles = std::map<std::string, std::vector<Checksum>, std::less<>>;

/// Adds what `input` lists to `files`. Bad lines, and paths that lead out of their part of the
/// bag, are reported as errors and left out.
void read_bag_manifest(Input& input, const BagManifest& manifest, const BagDeclaration& declaration,
                       const Notify& notify, BagFiles& files);

/// Reports each line of a fetch.txt that is malformed, or names no file of `payload`, as an error.
/// Returns the number of the others.
std::size_t check_bag_fetch(Input& input, const BagDeclaration& declaration,
                            const BagFiles& payload, const Notify& notify);

/// A field of bag-info.txt. A value that was continued keeps its line breaks.
struct BagField {
    std::string label;
    std::string value;

    bool is(std::string_view other_label) const;
};

/// A line that is no field is reported as a warning and left out.
std::vector<BagField> read_bag_info(Input& input, const BagDeclaration& declaration,
                                    const Notify& notify);

/// "BYTES.FILES".
struct PayloadOxum {
    static constexpr std::string_view label = "Payload-Oxum";
    static std::optional<PayloadOxum> parse(std::string_view text);
    std::string text() const;
    /// The error for a bag whose payload is not of this size.
    std::string mismatch(const std::string& bag, PayloadOxum found) const;

    std::uint64_t bytes = 0;
    std::uint64_t files = 0;

    bool operator==(const PayloadOxum&) const = default;
};

/// Whether a file of this name, at the top of a bag, is one that RFC 8493 defines.
bool is_bag_tag_file(std::string_view name);

}  // namespace fhash
