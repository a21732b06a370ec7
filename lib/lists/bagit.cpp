#include "lists/bagit.hpp"

#include "base/path.hpp"
#include "base/text.hpp"
#include "lists/list_lines.hpp"

namespace fhash {
namespace {

std::string decoded(std::string_view text, BagDeclaration declaration) {
    std::string path;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char code =
            text[at] == '%' ? parse_number<char>(text.substr(at + 1, 2), 16).value_or(0) : '\0';
        const bool is_escape = at + 2 < text.size() && (code == '\n' || code == '\r' ||
                                                        (code == '%' && !declaration.is_draft));
        path += is_escape ? code : text[at];
        if (is_escape) at += 2;
    }
    return path;
}

std::optional<Error> add_line(std::string_view text, const BagManifest& manifest,
                              BagDeclaration declaration, BagFiles& files) {
    const auto digest = Digest::from_hex(take_word(text));
    if (!digest || digest->size() != manifest.algorithm->digest_size || text.empty())
        return Error{0, "is not a " + std::string(manifest.algorithm->name) + " digest and a path"};
    // What md5sum and find leave in manifests that were made by hand.
    if (text.starts_with('*')) text.remove_prefix(1);
    if (text.starts_with("./")) text.remove_prefix(2);

    const std::string path = decoded(text, declaration);
    if (!is_plain_relative(path)) return Error{0, path + " is not a plain path inside the bag"};
    if (is_within(path, bag_payload_folder) != manifest.lists_payload) {
        return Error{0, path + (manifest.lists_payload ? " is not under data/"
                                                       : " is payload, not a tag file")};
    }
    std::vector<Checksum>& checksums = files[path];
    if (!checksums.empty() && checksums.back().algorithm == manifest.algorithm)
        return Error{0, path + " is listed twice"};
    checksums.push_back({manifest.algorithm, *digest});
    return std::nullopt;
}

}  // namespace

BagDeclaration BagDeclaration::read(Input& input) {
    ListLines lines(input, say_nothing);
    const auto value_of = [&](const std::string& label) {
        const auto line = lines.next();
        std::string_view text = line ? line->text : "";
        if (take_word(text) != label + ':' || text.empty())
            throw Failure(input.name() + ": lacks its " + label + " line");
        return std::string(text);
    };
    const BagDeclaration declaration{.is_draft = value_of("BagIt-Version").starts_with("0.")};
    value_of("Tag-File-Character-Encoding");
    return declaration;
}

std::optional<BagManifest> BagManifest::named(std::string_view name) {
    constexpr std::string_view tag = "tag";
    constexpr std::string_view prefix = "manifest-";
    constexpr std::string_view suffix = ".txt";
    BagManifest manifest{.name = std::string(name), .lists_payload = !name.starts_with(tag)};
    if (!manifest.lists_payload) name.remove_prefix(tag.size());
    if (!name.starts_with(prefix) || !name.ends_with(suffix)) return std::nullopt;
    manifest.algorithm =
        find_algorithm(name.substr(prefix.size(), name.size() - prefix.size() - suffix.size()));
    return manifest;
}

void read_bag_manifest(Input& input, const BagManifest& manifest, BagDeclaration declaration,
                       const Notify& notify, BagFiles& files) {
    ListLines lines(input, notify);
    while (const auto line = lines.next()) {
        if (const auto error = add_line(line->text, manifest, declaration, files))
            lines.complain(lines.number(), error->message);
    }
}

}  // namespace fhash
