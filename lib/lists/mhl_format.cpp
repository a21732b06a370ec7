#include "lists/mhl_format.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "hash/serial_hasher.hpp"
#include "lists/sorted_list.hpp"
#include "text/text_blocks.hpp"
#include "text/xml.hpp"

namespace fhash {
namespace {

struct DigestElement {
    std::string_view name;
    std::string_view algorithm;
    bool is_asc = true;
    bool is_reversed = false;

    /// Quicker than algorithm_named(), which allows for other spellings.
    const Algorithm& row() const {
        return *std::ranges::find(algorithms(), algorithm, &Algorithm::name);
    }
};

constexpr DigestElement digest_elements[] = {
    {"c4", "sha512"},
    {"md5", "md5"},
    {"sha1", "sha1"},
    {"xxh128", "xxh128"},
    {"xxh3", "xxh3"},
    {"xxh64", "xxh64"},
    {"xxhash64be", "xxh64", false},
    {"xxhash64", "xxh64", false, true},
};

// A C4 id is a SHA-512 as one number in base 58, with enough digits for any.
constexpr std::string_view c4_digits = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
constexpr std::string_view c4_prefix = "c4";
constexpr std::size_t c4_length = 90;
using C4Number = std::array<std::uint8_t, 64>;

std::string c4_text(const Digest& digest) {
    C4Number number{};
    std::ranges::copy(digest.bytes(), number.begin());
    std::string text = std::string(c4_prefix).append(c4_length - c4_prefix.size(), ' ');
    for (std::size_t place = c4_length; place-- > c4_prefix.size();) {
        std::size_t rest = 0;
        for (std::uint8_t& byte : number) {
            rest = rest << 8 | byte;
            byte = static_cast<std::uint8_t>(rest / c4_digits.size());
            rest %= c4_digits.size();
        }
        text[place] = c4_digits[rest];
    }
    return text;
}

/// Whether it is XML, and has that word in its first block.
bool is_xml_with(Input& input, std::string_view word) {
    TextBlocks blocks(input);
    const std::string_view start = blocks.next();
    const std::size_t first = start.find_first_not_of(" \t\r\n");
    return first != std::string_view::npos && start[first] == '<' &&
           start.find(word) != std::string_view::npos;
}

/// Typed access to the elements of one file.
class MhlFields {
public:
    explicit MhlFields(const Input& input) : input_(input) {}

    [[noreturn]] void fail(const XmlElement& element, const std::string& problem) const {
        throw Failure(at_line(input_.name(), element.line, problem));
    }

    const XmlElement& only_child(const XmlElement& element, const std::string& name) const {
        if (std::ranges::count(element.children, name, &XmlElement::name) != 1)
            fail(element, "<" + element.name + "> needs one <" + name + ">");
        return *element.child(name);
    }

    std::string name(const XmlElement& element) const {
        if (element.text.empty() || element.text.size() > limits::path_length)
            fail(element, "the file's name is missing or too long");
        return element.text;
    }

    std::string inner_path(const XmlElement& element) const {
        std::string path = normal_listed_path(name(element));
        if (!is_plain_relative(path))
            fail(element, "'" + path + "' is not a path inside the folder");
        return path;
    }

    std::uint64_t number(const XmlElement& element, std::string_view text,
                         const std::string& what) const {
        const auto parsed = parse_number<std::uint64_t>(trimmed(text));
        if (!parsed) fail(element, "the " + what + " is not a number");
        return *parsed;
    }

    Checksum checksum(const XmlElement& element, const DigestElement& kind) const {
        const Algorithm& algorithm = kind.row();
        const auto digest =
            kind.name == c4_prefix ? parse_c4(element.word()) : Digest::from_hex(element.word());
        if (!digest || digest->size() != algorithm.digest_size)
            fail(element, "<" + element.name + "> holds no digest of that kind");
        std::string bytes(text_of(digest->bytes()));
        if (kind.is_reversed) std::ranges::reverse(bytes);
        return {&algorithm, Digest(bytes_of(bytes))};
    }

    MhlLink link(const XmlElement& element) const {
        return {inner_path(only_child(element, "path")),
                checksum(only_child(element, "c4"), digest_elements[0]).digest};
    }

    MhlRecord record(const XmlElement& element, bool is_asc) const {
        MhlRecord record{.file = {.line = element.line}, .is_folder = element.name != "hash"};
        Listed& file = record.file;
        const XmlElement& path = only_child(element, is_asc ? "path" : "file");
        file.path = is_asc && !record.is_folder ? inner_path(path) : normal_listed_path(name(path));
        if (path.attributes.contains("size"))
            file.size = number(path, path.attribute("size"), "size");
        for (const XmlElement& child : element.children) {
            if (child.name == "size") file.size = number(child, child.word(), "size");
            if (child.name == "previousPath")
                record.previous_path = normal_listed_path(name(child));
            if (child.name == "xxhash" || child.name == "xxh32") file.lacking = "XXH32";
            const auto* const kind =
                std::ranges::find(digest_elements, child.name, &DigestElement::name);
            if (kind == std::end(digest_elements)) continue;
            record.failed |= child.attribute("action") == "failed";
            const Checksum found = checksum(child, *kind);
            const Checksum* const known = file.checksum_by(*found.algorithm);
            if (known != nullptr && *known != found)
                fail(child, "two digests contradict each other");
            if (known == nullptr) file.checksums.push_back(found);
        }
        return record;
    }

private:
    const Input& input_;
};

}  // namespace

std::string mhl_chain_of(std::string_view folder) {
    return join_path(join_path(folder, mhl_folder_name), mhl_chain_name);
}

bool looks_like_mhl_chain(Input& input) {
    return base_name(input.name()) == mhl_chain_name || is_xml_with(input, "ascmhldirectory");
}

bool looks_like_mhl(Input& input) {
    return looks_like_mhl_chain(input) || is_xml_with(input, "hashlist") ||
           (input.name().ends_with(".mhl") && is_xml_with(input, ""));
}

AlgorithmList mhl_algorithms() {
    AlgorithmList list;
    for (const DigestElement& kind : digest_elements) {
        if (kind.is_asc) list.add(kind.row());
    }
    return list;
}

std::string_view mhl_element_name(const Algorithm& algorithm) {
    return std::ranges::find(digest_elements, algorithm.name, &DigestElement::algorithm)->name;
}

std::string mhl_digest_text(const Checksum& checksum) {
    return mhl_element_name(*checksum.algorithm) == c4_prefix ? c4_text(checksum.digest)
                                                              : checksum.digest.hex();
}

std::optional<Digest> parse_c4(std::string_view text) {
    if (text.size() != c4_length || !text.starts_with(c4_prefix)) return std::nullopt;
    C4Number number{};
    for (const char digit : text.substr(c4_prefix.size())) {
        std::size_t carry = c4_digits.find(digit);
        if (carry == std::string_view::npos) return std::nullopt;
        for (std::size_t place = number.size(); place-- > 0; carry >>= 8) {
            carry += number[place] * c4_digits.size();
            number[place] = static_cast<std::uint8_t>(carry);
        }
        if (carry != 0) return std::nullopt;
    }
    return Digest(number);
}

const Algorithm& c4_algorithm() { return digest_elements[0].row(); }

Digest c4_of(Input& input) {
    std::size_t next = 0;
    std::string buffer;
    return SerialHasher(c4_algorithm()).of_pieces([&] {
        return bytes_of(input.block(next++, buffer));
    });
}

std::optional<std::uint64_t> mhl_generation_of(std::string_view name) {
    const std::size_t digits = name.find_first_of("_.");
    if (!name.ends_with(".mhl") || digits < 4) return std::nullopt;
    return parse_number<std::uint64_t>(name.substr(0, digits));
}

std::vector<MhlLink> read_mhl_chain(Input& input) {
    const MhlFields fields(input);
    std::vector<MhlLink> links;
    const auto wants = [&](const XmlElement& element, std::size_t depth) {
        if (depth == 0 && element.name != "ascmhldirectory")
            fields.fail(element, "is not an ASC MHL chain");
        return element.name == "hashlist";
    };
    const auto take = [&](const XmlElement& element) {
        MhlLink link = fields.link(element);
        link.generation = fields.number(element, element.attribute("sequencenr"), "sequencenr");
        links.push_back(std::move(link));
    };
    read_xml(input, {wants, take});
    std::ranges::stable_sort(links, {}, &MhlLink::generation);
    return links;
}

MhlManifest read_mhl_manifest(Input& input, const std::function<void(MhlRecord)>& take_record) {
    const MhlFields fields(input);
    MhlManifest manifest;
    const auto wants = [&](const XmlElement& element, std::size_t depth) {
        const std::string& name = element.name;
        if (depth == 0) {
            if (name != "hashlist") fields.fail(element, "is XML, but not an MHL file");
            const std::string version(element.attribute("version"));
            manifest.is_asc = version.starts_with("2.");
            if (!manifest.is_asc && !version.starts_with("1."))
                fields.fail(element, "MHL version '" + version + "' is not known; 1 and 2 are");
            return false;
        }
        return name == "hash" || name == "directoryhash" || name == "pattern" ||
               name == "hashlistreference" || (name == "metadata" && depth == 1);
    };
    const auto take = [&](const XmlElement& element) {
        if (element.name == "pattern") {
            manifest.ignored.push_back(element.text);
            if (manifest.ignored.size() > limits::wildcard_excludes)
                fields.fail(element, "more than " + counted(limits::wildcard_excludes, "pattern"));
        } else if (element.name == "hashlistreference") {
            manifest.references.push_back(fields.link(element));
        } else if (element.name != "metadata") {
            take_record(fields.record(element, manifest.is_asc));
        }
    };
    read_xml(input, {wants, take});
    return manifest;
}

}  // namespace fhash
