#include "ops/bag.hpp"

#include <fcntl.h>

#include <algorithm>
#include <unordered_set>

#include "base/path.hpp"
#include "lists/bagit.hpp"
#include "walk/walker.hpp"

namespace fhash {
namespace {

/// What a bag's manifests say.
class Bag {
public:
    Bag(std::string folder, const Trust& trust, Notify notify)
        : folder_(std::move(folder)), notify_(std::move(notify)) {
        const std::string declaration_path = join_path(folder_, bag_declaration_name);
        if (!is_regular(declaration_path))
            throw Failure(folder_ + ": is a folder, but not a BagIt bag: it has no bagit.txt");
        Input input(declaration_path);
        declaration_ = BagDeclaration::read(input);

        const Fd opened = Fd::open(folder_, O_RDONLY | O_DIRECTORY).or_fail(folder_);
        const Listing listing = Listing::read(opened.get(), false).or_fail(folder_);
        for (std::size_t i = 0; i < listing.size(); ++i) {
            if (const auto manifest = BagManifest::named(listing[i].text)) read(*manifest, trust);
        }
        if (std::none_of(manifests_.begin(), manifests_.end(),
                         [](const BagManifest& manifest) { return manifest.lists_payload; }))
            throw Failure(folder_ + ": the bag has no payload manifest that can be used");
        for (const BagManifest& manifest : manifests_) report_omissions(manifest);
    }

    BagFiles payload;
    BagFiles tag_files;

private:
    static bool is_regular(const std::string& path) {
        const auto status = status_at(AT_FDCWD, path.c_str(), false);
        return status && status->type == FileType::file;
    }

    void read(const BagManifest& manifest, const Trust& trust) {
        const std::string path = join_path(folder_, manifest.name);
        if (manifest.algorithm == nullptr)
            return notify_(Severity::error, path + ": unknown algorithm");
        if (!is_regular(path)) return notify_(Severity::error, path + ": is not a regular file");
        Input input = trust.open(path, notify_);
        trust.check_generation(input, std::nullopt);
        read_bag_manifest(input, manifest, declaration_, notify_,
                          manifest.lists_payload ? payload : tag_files);
        manifests_.push_back(manifest);
    }

    void report_omissions(const BagManifest& manifest) const {
        const auto expect = [&](const std::string& path, const std::vector<Checksum>& checksums) {
            for (const Checksum& checksum : checksums) {
                if (checksum.algorithm == manifest.algorithm) return;
            }
            notify_(Severity::error, join_path(folder_, manifest.name) + ": does not list " + path +
                                         ", so the bag is not valid");
        };
        if (manifest.lists_payload) {
            for (const auto& [path, checksums] : payload) expect(path, checksums);
        } else if (!declaration_.is_draft) {
            for (const BagManifest& other : manifests_) {
                if (!other.lists_payload) continue;
                const auto found = tag_files.find(other.name);
                expect(other.name,
                       found == tag_files.end() ? std::vector<Checksum>() : found->second);
            }
        }
    }

    std::string folder_;
    Notify notify_;
    BagDeclaration declaration_;
    std::vector<BagManifest> manifests_;
};

using Names = std::unordered_set<std::string>;

/// Empties `files`, and returns the names that they have on the disk.
Names check_files(ListVerifier& verifier, const std::string& root, BagFiles& files) {
    NameFinder finder(root, false, root, verifier.notify());
    Names names;
    while (!files.empty() && !verifier.stopped()) {
        auto file = files.extract(files.begin());
        const std::string& name = *names.insert(finder.spelling(file.key())).first;
        verifier.check({.path = std::move(file.key()), .checksums = std::move(file.mapped())},
                       Location::below(root, name));
    }
    return names;
}

void report_unlisted(ListVerifier& verifier, const std::string& root, const Names& listed) {
    const Location payload = Location::below(root, bag_payload_folder);
    Walker walker({}, {}, verifier.notify());
    walker.begin(payload);
    while (const auto entry = walker.next()) {
        Verdict verdict{.status = Status::added,
                        .path = entry->location.path.substr(payload.followed),
                        .type = entry->type};
        if (entry->error) {
            verdict.status = entry->error->is_absence() ? Status::missing : Status::unreadable;
            verdict.type = FileType::dir;
            if (verdict.status == Status::unreadable) verdict.error = entry->error->message;
        } else if (entry->type == FileType::dir || listed.contains(verdict.path)) {
            continue;
        }
        verifier.add(std::move(verdict));
        if (verifier.stopped()) return;
    }
}

}  // namespace

void verify_bag(ListVerifier& verifier, const std::string& bag, const std::string& root,
                const Trust& trust) {
    Bag contents(bag, trust, verifier.notify());
    verifier.begin(bag);
    check_files(verifier, root, contents.tag_files);
    // Sound tag files do not make up for a payload that is all gone.
    if (!contents.payload.empty()) verifier.begin(bag);
    report_unlisted(verifier, root, check_files(verifier, root, contents.payload));
    verifier.end();
}

}  // namespace fhash
