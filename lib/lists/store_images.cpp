// OCI image layouts, and Ollama's store, whose manifests are of the same kind.
#include <algorithm>
#include <map>
#include <set>

#include "base/path.hpp"
#include "lists/store_formats.hpp"
#include "lists/store_index.hpp"

namespace fhash {
namespace {

class ImageStore {
public:
    /// A blob is at `blobs`, a slash, its algorithm, `separator` and its digest.
    ImageStore(StoreIndex& store, std::string blobs, char separator)
        : store_(store), blobs_(std::move(blobs)), separator_(separator) {}

    /// Call last. Those that nothing refers to are checked too. They are common, but beside an
    /// absent platform they may be what is left of it.
    void add_blobs() {
        store_.for_each_file(blobs_, [&](const std::string& name, FileType) {
            const std::string path = join_path(blobs_, name);
            const std::size_t end = name.find(separator_);
            if (name.find("-partial") != std::string::npos) return store_.add_unfinished(path);
            if (end == std::string::npos || used_.contains(path)) return;
            add(path, name.substr(0, end), name.substr(end + 1), "");
            if (lacks_a_platform_) store_.add_orphan(path);
        });
    }

    /// A manifest or index that is no blob, so that only parsing it can show damage.
    void add_top(const std::string& path, const std::string& name) {
        try {
            Input input = store_.open(path);
            const std::vector<ImagePart> parts = named_parts(input);
            for (const ImagePart& part : parts) {
                seen_.clear();
                add_part(part, name, 0, !name.empty() && has_a_platform(parts));
            }
        } catch (const Failure& failure) {
            store_.report(Severity::error, failure.what());
        }
    }

private:
    static constexpr std::size_t most_depth = 8;
    static constexpr std::size_t short_id = 12;

    /// With a name for each that no other has.
    static std::vector<ImagePart> named_parts(Input& input) {
        std::vector<ImagePart> parts = read_image_parts(input);
        std::map<std::string, std::size_t> uses;
        for (ImagePart& part : parts) {
            const bool is_numbered = part.name.empty() && part.role == ImagePart::Role::layer;
            if (part.role == ImagePart::Role::config) part.name = "config";
            if (is_numbered) part.name = "layer";
            if (part.name.empty()) part.name = part.hex.substr(0, short_id);
            if (const std::size_t use = ++uses[part.name]; use > 1 || is_numbered)
                part.name += '-' + std::to_string(use);
        }
        return parts;
    }

    void add(const std::string& path, const std::string& algorithm_name, const std::string& hex,
             const std::string& name) {
        const Algorithm* const algorithm = find_algorithm(algorithm_name);
        const auto digest = Digest::from_hex(hex);
        if (algorithm == nullptr || !digest || digest->size() != algorithm->digest_size)
            return store_.add_unknown(path);
        store_.add(path, {algorithm, *digest}, name);
    }

    std::string path_of(const ImagePart& part) const {
        return join_path(blobs_, part.algorithm + separator_ + part.hex);
    }

    /// An index lists every platform, also where only one has been pulled. But one there must be,
    /// and an attestation, whose platform is "unknown", is none.
    bool has_a_platform(const std::vector<ImagePart>& index) const {
        return std::any_of(index.begin(), index.end(), [&](const ImagePart& part) {
            return part.role == ImagePart::Role::manifest &&
                   !part.name.starts_with("unknown-unknown") && store_.has(path_of(part));
        });
    }

    // NOLINTNEXTLINE(misc-no-recursion): most_depth bounds it
    void add_part(const ImagePart& part, const std::string& image, std::size_t depth,
                  bool is_pulled) {
        const std::string path = path_of(part);
        const std::string name = image.empty() ? part.name : image + '/' + part.name;
        const bool is_manifest = part.role == ImagePart::Role::manifest;
        const bool is_optional = part.is_external || (is_manifest && is_pulled);
        if (is_optional && !store_.has(path)) {
            lacks_a_platform_ |= !part.is_external;
            return store_.report(Severity::note, name + ": is not in this store");
        }
        used_.insert(path);
        add(path, part.algorithm, part.hex, is_manifest ? name + "/manifest" : name);
        if (!is_manifest || depth == most_depth || !seen_.insert(path).second) return;
        std::vector<ImagePart> parts;
        try {
            Input input = store_.open(path);
            parts = named_parts(input);
        } catch (const Failure&) {
            return;  // it is of an unknown kind, or its own verdict will tell
        }
        const bool has_platform = has_a_platform(parts);
        for (const ImagePart& inner : parts) add_part(inner, name, depth + 1, has_platform);
    }

    StoreIndex& store_;
    std::string blobs_;
    char separator_;
    std::set<std::string> seen_;  // the manifests of one image
    std::set<std::string> used_;  // the blobs of all
    bool lacks_a_platform_ = false;
};

/// As `ollama list` shows the model whose manifest has that path.
std::string model_name(std::string_view path) {
    for (const std::string_view usual : {"registry.ollama.ai/", "library/"}) {
        if (!path.starts_with(usual)) break;
        path.remove_prefix(usual.size());
    }
    std::string name(path);
    if (const std::size_t tag = name.rfind('/'); tag != std::string::npos) name[tag] = ':';
    return name;
}

}  // namespace

bool index_oci_layout(StoreIndex& store) {
    if (!store.has_folder("blobs") || !(store.has("oci-layout") || store.has("index.json")))
        return false;
    ImageStore images(store, "blobs", '/');
    images.add_top("index.json", "");
    images.add_blobs();
    store.set_part("the blobs of its OCI images");
    return true;
}

bool index_ollama(StoreIndex& store) {
    for (const char* const top : {"", "models"}) {
        const std::array manifests{join_path(top, "manifests"), join_path(top, "manifests-v2")};
        if (!store.has_folder(join_path(top, "blobs")) ||
            !(store.has_folder(manifests[0]) || store.has_folder(manifests[1])))
            continue;
        ImageStore models(store, join_path(top, "blobs"), '-');
        for (const std::string& folder : manifests) {
            store.for_each_file(folder, [&](const std::string& path, FileType) {
                models.add_top(join_path(folder, path), model_name(path));
            });
        }
        models.add_blobs();
        store.set_part("the blobs of its Ollama models");
        return true;
    }
    return false;
}

}  // namespace fhash
