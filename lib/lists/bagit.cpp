#include "lists/bagit.hpp"

#include "base/path.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "lists/list_lines.hpp"
#include "text/encodings.hpp"

namespace fhash {
namespace {

std::string percent_decoded(std::string_view text, bool decodes_percent) {
    std::string path;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char code =
            text[at] == '%' ? parse_number<char>(text.substr(at + 1, 2), 16).value_or(0) : '\0';
        const bool is_escape = at + 2 < text.size() &&
                               (code == '\n' || code == '\r' || (code == '%' && decodes_percent));
        path += is_escape ? code : text[at];
        if (is_escape) at += 2;
    }
    return path;
}

Result<std::string> bag_path(std::string_view text, bool is_payload,
                             const BagDeclaration& declaration) {
    if (text.starts_with("./")) text.remove_prefix(2);
    const auto name = declaration.decoded(text);
    if (!name) return name.error();
    std::string path = percent_decoded(*name, !declaration.is_draft);
    if (!is_plain_relative(path)) return Error{0, path + " is not a plain path inside the bag"};
    if (is_within(path, bag_payload_folder) != is_payload)
        return Error{0,
                     path + (is_payload ? " is not under data/" : " is payload, not a tag file")};
    // Many tools write 1.0 without encoding the percent sign, and editors leave blanks.
    for (const std::string& other : {percent_decoded(*name, false), std::string(trimmed(path))}) {
        if (other != path && is_plain_relative(other) && declaration.stands_in &&
            declaration.stands_in(other, path))
            return other;
    }
    return path;
}

std::optional<Error> add_line(std::string_view text, const BagManifest& manifest,
                              const BagDeclaration& declaration, const ListLines& lines,
                              BagFiles& files) {
    const auto digest = Digest::from_hex(take_word(text));
    if (!digest || digest->size() != manifest.algorithm->digest_size || text.empty())
        return Error{0, "is not a " + std::string(manifest.algorithm->name) + " digest and a path"};
    // What md5sum leaves in manifests that were made by hand.
    if (text.starts_with('*')) text.remove_prefix(1);
    const auto path = bag_path(text, manifest.lists_payload, declaration);
    if (!path) return path.error();

    std::vector<Checksum>& checksums = files[*path];
    if (checksums.empty() || checksums.back().algorithm != manifest.algorithm) {
        checksums.push_back({manifest.algorithm, *digest});
    } else if (declaration.is_draft && !declaration.has_stand_ins &&
               checksums.back().digest == *digest) {
        lines.warn(lines.number(), *path + " is listed twice");
    } else {
        return Error{0, *path + " is listed twice"};
    }
    return std::nullopt;
}

}  // namespace

BagDeclaration BagDeclaration::read(Input& input) {
    ListLines lines(input, say_nothing);
    const auto value_of = [&](const std::string& label) {
        const auto line = lines.next_uncommented();
        std::string_view text = line ? trimmed(line->text) : "";
        if (take_word(text) != label + ':' || text.empty())
            throw Failure(input.name() + ": lacks its " + label + " line");
        return std::string(text);
    };
    BagDeclaration declaration{.is_draft = value_of("BagIt-Version").starts_with("0."),
                               .encoding = value_of("Tag-File-Character-Encoding")};
    if (letters_of(declaration.encoding).starts_with("utf")) declaration.encoding.clear();
    declaration.has_byte_order_mark = !is_ascii(input.peek().substr(0, 1));
    return declaration;
}

Result<std::string> BagDeclaration::decoded(std::string_view line) const {
    if (encoding.empty() || is_ascii(line)) return std::string(line);
    if (auto text = decoded_from(encoding, line)) return std::move(*text);
    return Error{0, "cannot be read in the bag's encoding, " + encoding};
}

std::optional<BagManifest> BagManifest::named(std::string_view name) {
    constexpr std::string_view tag = "tag";
    constexpr std::string_view prefix = "manifest-";
    constexpr std::string_view suffix = ".txt";
    BagManifest manifest{.name = std::string(name), .lists_payload = !name.starts_with(tag)};
    if (!manifest.lists_payload) name.remove_prefix(tag.size());
    if (!name.starts_with(prefix) || !name.ends_with(suffix)) return std::nullopt;
    name = name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
    manifest.algorithm = find_algorithm(name);
    manifest.lacking = lacking_algorithm(name);
    return manifest;
}

void read_bag_manifest(Input& input, const BagManifest& manifest, const BagDeclaration& declaration,
                       const Notify& notify, BagFiles& files) {
    ListLines lines(input, notify);
    while (const auto line = lines.next_uncommented()) {
        if (const auto error = add_line(line->text, manifest, declaration, lines, files))
            lines.complain(lines.number(), error->message);
    }
}

std::size_t check_bag_fetch(Input& input, const BagDeclaration& declaration,
                            const BagFiles& payload, const Notify& notify) {
    ListLines lines(input, notify);
    std::size_t count = 0;
    while (const auto line = lines.next_uncommented()) {
        std::string_view text = line->text;
        take_word(text);
        const std::string_view length = take_word(text);
        // The drafts take a leading slash for the top of the bag.
        if (declaration.is_draft && text.starts_with('/')) text.remove_prefix(1);
        const auto path = bag_path(text, true, declaration);
        if (text.empty() || (length != "-" && !parse_number<std::uint64_t>(length))) {
            lines.complain(lines.number(), "is not a URL, a length and a path");
        } else if (!path) {
            lines.complain(lines.number(), path.error().message);
        } else if (!payload.contains(*path)) {
            lines.complain(lines.number(), *path + " is in no payload manifest");
        } else {
            ++count;
        }
    }
    return count;
}

bool BagField::is(std::string_view other_label) const {
    return letters_of(label) == letters_of(other_label);
}

std::vector<BagField> read_bag_info(Input& input, const BagDeclaration& declaration,
                                    const Notify& notify) {
    ListLines lines(input, notify);
    std::vector<BagField> fields;
    while (const auto line = lines.next()) {
        const auto text = declaration.decoded(line->text);
        const std::size_t colon = text ? text->find(':') : std::string::npos;
        if (!text) {
            lines.warn(lines.number(), text.error().message);
        } else if (!fields.empty() && text->find_first_of(blanks) == 0) {
            fields.back().value += '\n' + *text;
        } else if (colon == std::string::npos) {
            lines.warn(lines.number(), "is not a label, a colon and a value");
        } else {
            const std::string_view whole = *text;
            fields.push_back({std::string(trimmed(whole.substr(0, colon))),
                              std::string(trimmed(whole.substr(colon + 1)))});
        }
    }
    return fields;
}

std::optional<PayloadOxum> PayloadOxum::parse(std::string_view text) {
    const auto bytes = parse_number<std::uint64_t>(take_until(text, "."));
    const auto files = parse_number<std::uint64_t>(text);
    if (!bytes || !files) return std::nullopt;
    return PayloadOxum{*bytes, *files};
}

std::string PayloadOxum::mismatch(const std::string& bag, PayloadOxum found) const {
    return bag + ": its Payload-Oxum is " + text() + " and its payload's " + found.text() +
           ", so the bag is not valid";
}

std::string PayloadOxum::text() const {
    return std::to_string(bytes) + '.' + std::to_string(files);
}

bool is_bag_tag_file(std::string_view name) {
    return name == bag_declaration_name || name == bag_info_name || name == bag_fetch_name ||
           (name.find('/') == std::string_view::npos && BagManifest::named(name));
}

}  // namespace fhash
