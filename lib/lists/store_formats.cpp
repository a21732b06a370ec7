#include "lists/store_formats.hpp"

#include <nlohmann/json.hpp>

#include "base/path.hpp"
#include "text/json_fields.hpp"

namespace fhash {
namespace {

/// "" unless the member is a string.
std::string text_member(const nlohmann::json& object, const char* key) {
    const auto found = object.find(key);
    return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

/// Null if it has none.
const nlohmann::json& member(const nlohmann::json& object, const char* key) {
    static const nlohmann::json none;
    const auto found = object.find(key);
    return found != object.end() ? *found : none;
}

std::string name_of_part(const nlohmann::json& descriptor) {
    for (const char* key : {"io.containerd.image.name", "org.opencontainers.image.ref.name",
                            "org.opencontainers.image.title"}) {
        if (std::string name = text_member(member(descriptor, "annotations"), key); !name.empty())
            return name;
    }
    std::string name = text_member(descriptor, "name");
    for (const char* key : {"os", "architecture", "variant"}) {
        const std::string word = text_member(member(descriptor, "platform"), key);
        if (!word.empty()) name.append(name.empty() ? "" : "-").append(word);
    }
    constexpr std::string_view ollama = "application/vnd.ollama.image.";
    const std::string type = text_member(descriptor, "mediaType");
    return name.empty() && type.starts_with(ollama) ? type.substr(ollama.size()) : name;
}

ImagePart image_part(const nlohmann::json& descriptor, ImagePart::Role role,
                     const JsonStream& stream) {
    const std::string digest = text_member(descriptor, "digest");
    const std::size_t colon = digest.find(':');
    ImagePart part{role, digest.substr(0, colon), digest.substr(colon + 1),
                   name_of_part(descriptor),
                   descriptor.contains("urls") || descriptor.contains("data")};
    if (colon == std::string::npos || digest.find('/') != std::string::npos ||
        !is_plain_relative(part.algorithm + '/' + part.hex))
        stream.fail("a descriptor has no digest");
    if (part.name.find('\0') != std::string::npos) stream.fail("a name holds a NUL");
    return part;
}

/// Takes bytes from an Input, whatever blocks they lie in.
class IndexBytes {
public:
    explicit IndexBytes(Input& input) : input_(input) {}

    char next() {
        if (rest_.empty()) rest_ = input_.block(block_++, buffer_);
        if (rest_.empty()) fail("is cut short");
        ++position_;
        const char byte = rest_.front();
        rest_.remove_prefix(1);
        return byte;
    }
    std::string text(std::size_t size) {
        std::string bytes;
        while (bytes.size() < size) bytes += next();
        return bytes;
    }
    std::uint32_t big_endian(std::size_t size) {
        std::uint32_t number = 0;
        while (size-- > 0) number = number << 8 | static_cast<std::uint8_t>(next());
        return number;
    }
    /// Seven bits to a byte, where each further byte also adds one.
    std::size_t varying_number() {
        for (std::size_t number = 0; number <= limits::path_length; ++number) {
            const std::uint32_t byte = big_endian(1);
            number = number << 7 | (byte & 0x7f);
            if (byte < 0x80) return number;
        }
        fail("is damaged");
    }
    std::uint64_t position() const { return position_; }

    [[noreturn]] void fail(const std::string& problem) const {
        throw Failure(input_.name() + ": " + problem);
    }

private:
    Input& input_;
    std::size_t block_ = 0;
    std::string buffer_;
    std::string_view rest_;
    std::uint64_t position_ = 0;
};

}  // namespace

std::optional<Checksum> parse_hub_digest(std::string_view hex) {
    const auto digest = Digest::from_hex(hex);
    for (const Algorithm* const algorithm : {&sha256(), &git_blob_id()}) {
        if (digest && digest->size() == algorithm->digest_size) return Checksum{algorithm, *digest};
    }
    return std::nullopt;
}

void read_hub_tree(Input& input,
                   const std::function<void(const std::string& path, const Checksum&)>& take) {
    JsonStream stream(input);
    stream.expect('{');
    for (bool is_first = true; stream.next_item('}', std::exchange(is_first, false));) {
        if (const std::string key = stream.key(); key != "files") {
            const nlohmann::json value = JsonFields::parse(stream.value(), stream);
            if (key == "format_version" && value != 1) stream.fail("its version is not known");
            continue;
        }
        stream.expect('{');
        for (bool is_top = true; stream.next_item('}', std::exchange(is_top, false));) {
            const std::string path = stream.key();
            const nlohmann::json file = JsonFields::parse(stream.value(), stream);
            // The blob of a big file is its pointer.
            const char* const key = member(file, "lfs_sha256").is_null() ? "blob_id" : "lfs_sha256";
            if (const auto checksum = parse_hub_digest(text_member(file, key)))
                take(path, *checksum);
        }
    }
    stream.expect_end();
}

std::vector<ImagePart> read_image_parts(Input& input) {
    using Role = ImagePart::Role;
    JsonStream stream(input);
    const nlohmann::json document = JsonFields::parse(stream.value(), stream);
    stream.expect_end();
    if (!document.contains("manifests") && !document.contains("layers"))
        stream.fail("it lists neither manifests nor layers");
    std::vector<ImagePart> parts;
    // Ollama leaves a digest empty where there is no configuration.
    if (const auto& config = member(document, "config"); !text_member(config, "digest").empty())
        parts.push_back(image_part(config, Role::config, stream));
    for (const auto& descriptor : member(document, "manifests"))
        parts.push_back(image_part(descriptor, Role::manifest, stream));
    for (const auto& descriptor : member(document, "layers"))
        parts.push_back(image_part(descriptor, Role::layer, stream));
    return parts;
}

void read_git_index(Input& input, std::size_t id_size,
                    const std::function<void(const GitIndexEntry&)>& take) {
    constexpr std::size_t status_size = 36;  // times, device, inode, mode and owner
    constexpr std::uint32_t is_extended = 0x4000, stage = 0x3000, skips_worktree = 0x4000;
    IndexBytes bytes(input);
    if (bytes.text(4) != "DIRC") bytes.fail("is not a git index");
    const std::uint32_t version = bytes.big_endian(4);
    if (version < 2 || version > 4) bytes.fail("its version is not known");
    GitIndexEntry entry;
    for (std::uint32_t count = bytes.big_endian(4); count > 0; --count) {
        const std::uint64_t start = bytes.position();
        bytes.text(status_size);
        entry.size = bytes.big_endian(4);
        entry.id = Digest(bytes_of(bytes.text(id_size)));
        const std::uint32_t flags = bytes.big_endian(2);
        const std::uint32_t more_flags = (flags & is_extended) != 0 ? bytes.big_endian(2) : 0;
        entry.is_checked_out = (flags & stage) == 0 && (more_flags & skips_worktree) == 0;
        const std::size_t dropped = version == 4 ? bytes.varying_number() : entry.path.size();
        if (dropped > entry.path.size()) bytes.fail("is damaged");
        entry.path.resize(entry.path.size() - dropped);
        while (const char c = bytes.next()) {
            entry.path += c;
            if (entry.path.size() > limits::path_length) bytes.fail("is damaged");
        }
        while (version < 4 && (bytes.position() - start) % 8 != 0) bytes.next();
        // A sparse index also has folders, and a split one entries without a name.
        if (is_plain_relative(entry.path)) take(entry);
    }
    if (bytes.text(4) == "link")
        bytes.fail("is split; 'git update-index --no-split-index' joins it");
}

}  // namespace fhash
