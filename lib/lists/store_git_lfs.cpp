// git-lfs objects, and the files that are checked out from them.
//
// Git stores a pointer in each such file's place. The pointer's text follows from the object, and
// its id from the text, so git's index alone tells which paths an object has.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/path.hpp"
#include "base/text.hpp"
#include "entry/glob.hpp"
#include "fs/resolver.hpp"
#include "hash/serial_hasher.hpp"
#include "lists/store_formats.hpp"
#include "lists/store_index.hpp"

namespace fhash {
namespace {

/// Adds the lines of a folder's attributes that set or unset git-lfs's filter.
void add_filter_patterns(std::string_view attributes, const std::string& folder,
                         std::vector<std::string>& patterns) {
    while (!attributes.empty()) {
        std::string line(take_until(attributes, "\n"));
        std::replace_if(
            line.begin(), line.end(), [](char c) { return c == '\t' || c == '\r'; }, ' ');
        line += ' ';
        std::string_view words = without_leading_blanks(line);
        const std::string_view pattern = take_until(words, " ");
        if (pattern.starts_with('#') || words.find("filter") == std::string_view::npos) continue;
        const bool is_lfs = words.find("filter=lfs ") != std::string_view::npos;
        const bool is_anchored = pattern.find('/') != std::string_view::npos;
        patterns.push_back((is_lfs ? "" : "!") + GlobList::literal(folder) +
                           (is_anchored ? "/" : "/**/") + std::string(pattern));
    }
}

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
        if (git_ == ".git") add_files_without_object();
    }

private:
    static constexpr std::size_t most_tries = 100'000;
    static constexpr std::string_view attributes_name = ".gitattributes";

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

    Digest blob_id(const std::string& content) {
        return ids_.of(bytes_of(fmt::format("blob {}{}{}", content.size(), '\0', content)));
    }

    void expect(Object& object, std::uint64_t size) {
        pointers_[blob_id(pointer_to(object.oid, size))] = {&object, size};
    }

    /// Returns the sizes of the other files.
    std::set<std::uint32_t> match_index() {
        std::set<std::uint32_t> sizes;
        Input index = store_.open(join_path(git_, "index"));
        read_git_index(index, ids_.algorithm().digest_size, [&](const GitIndexEntry& entry) {
            if (base_name(entry.path) == attributes_name)
                attributed_.insert(
                    entry.path.substr(0, entry.path.size() - attributes_name.size()));
            const auto found = pointers_.find(entry.id);
            if (found == pointers_.end()) {
                if (sizes.size() < most_tries) sizes.insert(entry.size);
                return;
            }
            const auto [object, size] = found->second;
            object->is_named = true;
            stored_.insert(entry.id);
            const Checksum checksum{&sha256(), object->oid};
            store_.add(object->path, checksum, entry.path + " (git-lfs object)");
            if (git_ == ".git" && entry.is_checked_out &&
                !holds(entry.path, pointer_to(object->oid, size)))
                store_.add(entry.path, checksum);
        });
        return sizes;
    }

    GlobList tracked_paths() const {
        std::vector<std::string> patterns;
        const auto take = [&](const std::string& file, const std::string& folder) {
            if (!store_.has(file)) return;
            const std::string place = store_.place_of(file);
            add_filter_patterns(read_file(place, 16 * mib).or_fail(place), folder, patterns);
        };
        for (const std::string& folder : attributed_)
            take(folder + std::string(attributes_name), folder);
        take(".git/info/attributes", "");
        return GlobList(patterns);
    }

    /// A file that is still what git has, such as a pointer, needs no object. Any other does.
    void add_files_without_object() {
        const GlobList tracked = tracked_paths();
        Resolver resolver;
        Input index = store_.open(".git/index");
        read_git_index(index, ids_.algorithm().digest_size, [&](const GitIndexEntry& entry) {
            if (!entry.is_checked_out) return;
            const std::string place = store_.place_of(entry.path);
            if (base_name(entry.path) == attributes_name && !store_.has(entry.path))
                store_.report(Severity::error,
                              place +
                                  ": is gone, so it is not known which files need a git-lfs "
                                  "object; 'git restore' brings it back");
            if (stored_.contains(entry.id) || !tracked.matches(entry.path, false)) return;
            const auto status = resolver.status({place, 0});
            if (status && status->type != FileType::file) return;
            const auto content = read_file(place, 16 * mib);
            if (!content || blob_id(*content) != entry.id) store_.add_unknown(entry.path);
        });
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
    std::set<Digest> stored_;               // the ids of the pointers whose objects are here
    std::set<std::string> attributed_{""};  // folders with attributes, each before those in it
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
        store.set_part("the files in git-lfs; 'git fsck' checks the rest");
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
