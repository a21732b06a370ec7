// git-lfs objects, and the files that are checked out from them.
//
// Git stores a pointer in each such file's place. The pointer's text follows from the object, and
// its id from the text, so git's index alone tells which paths an object has.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/path.hpp"
#include "hash/serial_hasher.hpp"
#include "lists/store_formats.hpp"
#include "lists/store_index.hpp"

namespace fhash {
namespace {

class LfsStore {
public:
    LfsStore(StoreIndex& store, std::string git, std::string objects)
        : store_(store), git_(std::move(git)), folder_(std::move(objects)), ids_(id_algorithm()) {}

    /// False if there are none.
    bool add_objects() {
        store_.for_each_file(folder_, [&](const std::string& name, FileType) {
            const auto oid = Digest::from_hex(base_name(name));
            if (!oid || oid->size() != sha256().digest_size) return;
            const std::string path = join_path(folder_, name);
            store_.add(path, {&sha256(), *oid});
            const auto status = status_of(store_.place_of(path));
            objects_.push_back({path, *oid, status ? status->size : 0});
        });
        return !objects_.empty();
    }

    void add_names() {
        if (!store_.has(join_path(git_, "index"))) return;  // a bare repository
        for (Object& object : objects_) expect(object, object.size);
        const std::set<std::uint32_t> sizes = match_index();

        // An object that is cut short has lost its size, but the index has that of each file.
        pointers_.clear();
        std::size_t tries = most_tries;
        for (Object& object : objects_) {
            for (auto size = sizes.begin(); !object.is_named && size != sizes.end() && tries > 0;
                 ++size, --tries)
                expect(object, *size);
        }
        if (!pointers_.empty()) match_index();
    }

private:
    static constexpr std::size_t most_tries = 100'000;

    struct Object {
        std::string path;
        Digest oid;
        std::uint64_t size;
        bool is_named = false;
    };

    const Algorithm& id_algorithm() const {
        const auto config = read_file(store_.place_of(join_path(git_, "config")), mib);
        const bool is_sha256 = config && config->find("objectformat = sha256") != std::string::npos;
        return is_sha256 ? sha256() : algorithm_named("sha1");
    }

    static std::string pointer_to(const Digest& oid, std::uint64_t size) {
        return fmt::format("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize {}\n",
                           oid.hex(), size);
    }

    void expect(Object& object, std::uint64_t size) {
        const std::string pointer = pointer_to(object.oid, size);
        const std::string blob = fmt::format("blob {}{}{}", pointer.size(), '\0', pointer);
        pointers_[ids_.of(bytes_of(blob))] = {&object, size};
    }

    /// Returns the sizes of the other files.
    std::set<std::uint32_t> match_index() {
        std::set<std::uint32_t> sizes;
        Input index = store_.open(join_path(git_, "index"));
        read_git_index(index, ids_.algorithm().digest_size, [&](const GitIndexEntry& entry) {
            const auto found = pointers_.find(entry.id);
            if (found == pointers_.end()) {
                if (sizes.size() < most_tries) sizes.insert(entry.size);
                return;
            }
            const auto [object, size] = found->second;
            object->is_named = true;
            const Checksum checksum{&sha256(), object->oid};
            store_.add(object->path, checksum, entry.path + " (git-lfs object)");
            if (git_ == ".git" && entry.is_checked_out &&
                !holds(entry.path, pointer_to(object->oid, size)))
                store_.add(entry.path, checksum);
        });
        return sizes;
    }

    bool holds(const std::string& path, const std::string& text) const {
        const auto status = status_of(store_.place_of(path));
        if (!status || status->type != FileType::file || status->size != text.size()) return false;
        const auto content = read_file(store_.place_of(path), text.size());
        return content && *content == text;
    }

    StoreIndex& store_;
    std::string git_;
    std::string folder_;
    SerialHasher ids_;
    std::vector<Object> objects_;
    /// By the id of a pointer: its object, and the size that it gives.
    std::map<Digest, std::pair<Object*, std::uint64_t>> pointers_;
};

}  // namespace

bool index_git_lfs(StoreIndex& store) {
    std::vector<std::pair<std::string, std::string>> layouts{{".git", ".git/lfs/objects"},
                                                             {"", "lfs/objects"}};
    if (store.root().ends_with("/lfs")) layouts.emplace_back("..", "objects");
    if (store.root().ends_with("/lfs/objects")) layouts.emplace_back("../..", "");
    for (const auto& [git, objects] : layouts) {
        if (!store.has_folder(objects)) continue;
        LfsStore lfs(store, git, objects);
        if (!lfs.add_objects()) continue;
        store.report(Severity::note, store.place_of("") +
                                         ": only what git-lfs has stored here is checked; "
                                         "'git fsck' checks the rest");
        try {
            lfs.add_names();
        } catch (const Failure& failure) {
            store.report(Severity::error, failure.what());
        }
        return true;
    }
    return false;
}

}  // namespace fhash
