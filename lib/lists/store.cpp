#include "lists/store.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/listing.hpp"
#include "lists/sorted_list.hpp"
#include "lists/store_index.hpp"

namespace fhash {
namespace {

/// The records of a store, sorted. Each is a place and its digest, packed; a name; and the size of
/// that name.
class StoredFiles {
public:
    static std::string record(const std::string& place, const Checksum& checksum,
                              const std::string& name) {
        return pack_listed({.path = place, .checksums = {checksum}}) + name + '\0' +
               std::to_string(name.size());
    }

    class Reader {
    public:
        explicit Reader(const StoredFiles& files) : records_(files.records) {}

        std::optional<Listed> next() {
            if (ahead_ == nullptr) return std::nullopt;
            const std::string key(split(*ahead_).first);
            Listed file = unpack_listed(key);
            std::vector<std::string> names;
            for (; ahead_ != nullptr && split(*ahead_).first == key; ahead_ = records_.next()) {
                const std::string_view name = split(*ahead_).second;
                if (!name.empty() && (names.empty() || names.back() != name))
                    names.emplace_back(name);
            }
            file.place = file.path;
            if (names.empty()) return file;
            file.path = std::move(names.front());
            file.other_names.assign(names.begin() + 1, names.end());
            return file;
        }

    private:
        static std::pair<std::string_view, std::string_view> split(std::string_view record) {
            const std::size_t end = record.rfind('\0');
            const std::size_t size = parse_number<std::size_t>(record.substr(end + 1)).value_or(0);
            return {record.substr(0, end - size), record.substr(end - size, size)};
        }

        Spool<std::string>::Reader records_;
        const std::string* ahead_ = records_.next();
    };

    Scratch scratch{8 * mib};
    Spool<std::string> records{scratch};
};

}  // namespace

StoreIndex::StoreIndex(std::string folder, const Notify& notify)
    : folder_(std::move(folder)), notify_(notify), catalog_{.root = real_root(folder_)} {}

std::string StoreIndex::place_of(std::string_view path) const {
    return path.empty() ? folder_ : join_path(folder_, path);
}

bool StoreIndex::has_folder(std::string_view path) const {
    const auto status = status_of(place_of(path));
    return status && status->type == FileType::dir;
}

bool StoreIndex::has(std::string_view path) const {
    const auto status = status_of(place_of(path));
    return status || !status.error().is_absence();
}

Input StoreIndex::open(std::string_view path) const {
    const std::string place = place_of(path);
    if (status_of(place).or_fail(place).type != FileType::file)
        throw Failure(place + ": is not a regular file");
    return Input(place);
}

std::vector<std::string> StoreIndex::names_in(const std::string& folder) {
    const auto listing = Listing::of(place_of(folder));
    if (!listing && !listing.error().is_absence())
        report(Severity::error, place_of(folder) + ": " + listing.error().message);
    std::vector<std::string> names;
    for (std::size_t i = 0; listing && i < listing->size(); ++i) {
        if (!(*listing)[i].text.starts_with('.')) names.emplace_back((*listing)[i].text);
    }
    return names;
}

void StoreIndex::for_each_file(const std::string& folder,
                               const std::function<void(const std::string&, FileType)>& visit) {
    for (std::vector<std::string> pending{""}; !pending.empty();) {
        const std::string inner = std::move(pending.back());
        pending.pop_back();
        const std::string place = place_of(join_path(folder, inner));
        const auto listing = Listing::of(place);
        if (!listing && !listing.error().is_absence())
            report(Severity::error, place + ": " + listing.error().message);
        for (std::size_t i = 0; listing && i < listing->size(); ++i) {
            const auto [name, type] = (*listing)[i];
            if (type == FileType::dir) {
                pending.push_back(join_path(inner, name));
            } else if (name != ".DS_Store" && !name.starts_with("._")) {
                visit(join_path(inner, name), type);
            }
        }
    }
}

void StoreIndex::add(const std::string& place, const Checksum& checksum, const std::string& name) {
    sorter_.add(StoredFiles::record(place, checksum, name));
}

void StoreIndex::add_unknown(const std::string& path) {
    if (unknown_.count++ == 0) unknown_.first = path;
}

void StoreIndex::add_unfinished(const std::string& path) {
    if (unfinished_.count++ == 0) unfinished_.first = path;
}

void StoreIndex::add_orphan(const std::string& path) {
    if (orphans_.count++ == 0) orphans_.first = path;
}

void StoreIndex::set_complete(std::vector<std::string> ignored) {
    catalog_.is_complete = true;
    catalog_.ignored = std::move(ignored);
}

void StoreIndex::report(Severity severity, const std::string& text) {
    catalog_.is_damaged |= severity == Severity::error;
    notify_(severity, text);
}

void StoreIndex::report(Severity severity, const Examples& examples, std::string_view problem) {
    if (examples.count == 0) return;
    const std::string more =
        examples.count > 1 ? " (and " + counted(examples.count - 1, "more file") + ")" : "";
    report(severity, place_of(examples.first) + more + ": " + std::string(problem));
}

Catalog StoreIndex::finish() {
    report(Severity::error, unknown_, "not checked, as the store has no digest of it");
    report(Severity::error, orphans_,
           "nothing refers to this blob, so its link or manifest may be lost; download it again, "
           "or delete the blob");
    report(Severity::warning, unfinished_, "a download has not finished");
    const auto files = std::make_shared<StoredFiles>();
    sorter_.drain([&](const std::string& record) { files->records.add(record); });
    catalog_.open = [files] {
        return [files, cursor = std::make_shared<StoredFiles::Reader>(*files)] {
            return cursor->next();
        };
    };
    return std::move(catalog_);
}

std::optional<Catalog> read_store(const std::string& folder, const Notify& notify) {
    StoreIndex store(folder, notify);
    for (const auto index : {index_hugging_face, index_oci_layout, index_ollama, index_git_lfs}) {
        if (index(store)) return store.finish();
    }
    return std::nullopt;
}

}  // namespace fhash
