#include "lists/bag.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/listing.hpp"

namespace fhash {
namespace {

bool is_regular(const std::string& path) {
    const auto status = status_at(AT_FDCWD, path.c_str(), false);
    return status && status->type == FileType::file;
}

class BagReader : public Bag {
public:
    BagReader(const BagFolder& folder, Notify notify)
        : files_(folder), folder_(folder.name), notify_(std::move(notify)) {
        const std::string declaration_path = join_path(folder_, bag_declaration_name);
        if (!has_file(bag_declaration_name))
            throw Failure(folder_ +
                          ": has no manifest.json, and is not a BagIt bag: it has no bagit.txt");
        Input input = files_.open(std::string(bag_declaration_name), false);
        declaration_ = BagDeclaration::read(input);
        declaration_.stands_in = std::bind_front(&BagReader::stands_in, this);
        if (declaration_.has_byte_order_mark) {
            notify_(Severity::error,
                    declaration_path + ": begins with a byte order mark, so the bag is not valid");
        }

        for (const auto& [name, is_file] : files_.names) {
            if (const auto manifest = BagManifest::named(name)) read_manifest(*manifest);
        }
        if (std::none_of(manifests_.begin(), manifests_.end(),
                         [](const BagManifest& manifest) { return manifest.lists_payload; }))
            throw Failure(folder_ + ": the bag has no payload manifest that can be used");
        for (const BagManifest& manifest : manifests_) report_omissions(manifest);
        if (has_file(bag_info_name)) read_info(files_.open(std::string(bag_info_name), false));
        if (has_file(bag_fetch_name)) read_fetch(files_.open(std::string(bag_fetch_name), false));
    }

private:
    bool has_file(std::string_view name) const {
        const auto found = files_.names.find(name);
        return found != files_.names.end() && found->second;
    }

    bool stands_in(const std::string& other, const std::string& path) {
        if (files_.contains(path) || !files_.contains(other)) return false;
        notify_(std::exchange(declaration_.has_stand_ins, true) ? Severity::detail : Severity::note,
                folder_ + ": '" + path + "' is taken for '" + other + "'");
        return true;
    }

    void read_info(Input input) {
        const std::string& path = input.name();
        info = read_bag_info(input, declaration_, notify_);
        for (const BagField& field : info) {
            if (!field.is(PayloadOxum::label)) continue;
            const auto given = PayloadOxum::parse(field.value);
            if (!given) notify_(Severity::error, path + ": Payload-Oxum is not BYTES.FILES");
            if (oxum && oxum != given) notify_(Severity::error, path + ": has two Payload-Oxums");
            oxum = given;
        }
    }

    void read_fetch(Input input) const {
        const std::string& path = input.name();
        if (const std::size_t count = check_bag_fetch(input, declaration_, payload, notify_))
            notify_(Severity::note,
                    path + ": names " + counted(count, "file") + "; fhash fetches nothing");
    }

    void read_manifest(const BagManifest& manifest) {
        const std::string path = join_path(folder_, manifest.name);
        if (manifest.algorithm == nullptr) {
            return notify_(Severity::error,
                           path + (manifest.lacking.empty()
                                       ? ": unknown algorithm"
                                       : ": fhash lacks " + std::string(manifest.lacking)));
        }
        if (!has_file(manifest.name))
            return notify_(Severity::error, path + ": is not a regular file");
        Input input = files_.open(manifest.name, true);
        read_bag_manifest(input, manifest, declaration_, notify_,
                          manifest.lists_payload ? payload : tag_files);
        manifests_.push_back(manifest);
    }

    void report_omissions(const BagManifest& manifest) const {
        if (declaration_.is_draft) return;
        const auto expect = [&](const std::string& path, const std::vector<Checksum>& checksums) {
            for (const Checksum& checksum : checksums) {
                if (checksum.algorithm == manifest.algorithm) return;
            }
            notify_(Severity::error, join_path(folder_, manifest.name) + ": does not list " + path +
                                         ", so the bag is not valid");
        };
        if (manifest.lists_payload) {
            for (const auto& [path, checksums] : payload) expect(path, checksums);
        } else {
            for (const BagManifest& other : manifests_) {
                if (!other.lists_payload) continue;
                const auto found = tag_files.find(other.name);
                expect(other.name,
                       found == tag_files.end() ? std::vector<Checksum>() : found->second);
            }
        }
    }

    const BagFolder& files_;
    std::string folder_;
    Notify notify_;
    BagDeclaration declaration_;
    std::vector<BagManifest> manifests_;
};

}  // namespace

bool Bag::is_at(const std::string& folder) {
    return is_regular(join_path(folder, bag_declaration_name));
}

Bag Bag::read(const std::string& folder, const Trust& trust, const Notify& notify) {
    BagFolder files{.name = folder};
    const Fd opened = Fd::open(folder, O_RDONLY | O_DIRECTORY).or_fail(folder);
    const Listing listing = Listing::read(opened.get()).or_fail(folder);
    for (std::size_t i = 0; i < listing.size(); ++i)
        files.names.emplace(listing[i].text, listing[i].type == FileType::file);
    files.open = [&](const std::string& name, bool is_signed) {
        if (!is_signed) return Input(join_path(folder, name));
        Input input = trust.open(join_path(folder, name), notify);
        trust.check_generation(input, std::nullopt);
        return input;
    };
    files.contains = [&](const std::string& path) {
        return static_cast<bool>(status_at(opened.get(), path.c_str(), false));
    };
    return read(files, notify);
}

Bag Bag::read(const BagFolder& folder, const Notify& notify) {
    return static_cast<Bag&&>(BagReader(folder, notify));
}

}  // namespace fhash
