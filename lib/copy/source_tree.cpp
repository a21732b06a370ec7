#include "copy/source_tree.hpp"

#include <fcntl.h>

#include <set>

#include "base/path.hpp"
#include "entry/content.hpp"
#include "pipeline/pipeline.hpp"
#include "walk/examine.hpp"
#include "walk/tree_source.hpp"

namespace fhash::copy {
namespace {

std::string root_of_source(const std::string& folder) {
    if (status_of(folder).or_fail(folder).type != FileType::dir)
        throw Failure(folder + ": is not a folder; copy works on whole folders");
    return real_root(folder);
}

}  // namespace

SourceTree::SourceTree(Executor& executor, const std::string& folder)
    : executor_(executor), root_(root_of_source(folder)), records_(executor, root_) {
    expect_free_names(folder);
    if (records_.manifest() != nullptr) own_files_ = records_.manifest()->own_files();
    own_files_.includes_leftovers = true;
    std::set<std::string> leftovers;
    own_files_.on_leftover = [&](const std::string& path) { leftovers.insert(path); };
    bool has_files = false;
    std::map<FileId, std::size_t> first_names;
    walk([&](Entry& entry, FileId id) {
        has_files |= entry.is_file();
        if (entry.is_file() && entry.links > 1) {
            const auto [first, is_new] = first_names.emplace(id, entries_.size());
            if (!is_new) entry.target = entries_[first->second].path;
        }
        entries_.add(entry);
        path_keys_.push_back(text_key(entry.path));
    });
    own_files_.on_leftover = nullptr;
    for (const std::string& path : leftovers)
        executor.context().notify()(
            Severity::warning,
            path + ": is not copied, as it is a temporary file of fhash; rename or delete it");
    leftovers_ = leftovers.size();
    if (!has_files) throw Failure(folder + ": holds no files; is its disk mounted?");
    for (std::size_t i = 0; i < entries_.size(); ++i) records_.look_at(entries_[i]);
}

const Header* SourceTree::header() const {
    return records_.manifest() != nullptr ? &records_.manifest()->header() : nullptr;
}

void SourceTree::expect_free_names(const std::string& folder) const {
    for (const std::string& path : names_reserved_by(manifest_meant_by(folder))) {
        if (records_.manifest() == nullptr && status_at(AT_FDCWD, path.c_str(), false))
            throw Failure(path +
                          ": is not a manifest of its folder, and each copy needs that name for "
                          "its manifest; copy the parent folder");
    }
}

bool SourceTree::has_manifest_folder() const {
    const Baseline* const manifest = records_.manifest();
    return manifest != nullptr &&
           (status_of(manifest->folder().path()) || !manifest->folder().unmigrated().empty());
}

std::vector<std::uint64_t> SourceTree::take_path_keys() {
    std::ranges::sort(path_keys_);
    return std::move(path_keys_);
}

Tree SourceTree::tree() const {
    Tree tree{.root = root_};
    tree.scope.paths = {"."};
    tree.own_files = own_files_;
    return tree;
}

void SourceTree::walk(const std::function<void(Entry&, FileId)>& visit) {
    struct Item {
        Entry entry;
        FileStatus status;
    };
    Pipeline<Item, Delivered<Item>> pipeline(
        executor_, {.request =
                        [](Item& item, Workspace& workspace, ReadRequests&) {
                            Entry& entry = item.entry;
                            const auto status = workspace.resolver.status(entry.location);
                            if (status) item.status = *status;
                            if (!entry.error.empty()) return;
                            if (!status) return set_error(entry, status.error());
                            entry.mtime = status->mtime;
                            describe(entry, *status, workspace.resolver, entry.is_folder());
                        },
                    .conclude = [](Item& item, std::span<Ticket>,
                                   Delivered<Item>& out) { out.push_back(std::move(item)); },
                    .deliver =
                        [&](Delivered<Item>& items) {
                            for (auto& [entry, status] : items) {
                                fingerprint_.add(entry.path, status);
                                visit(entry, status.id);
                            }
                        }});
    TreeSource source(executor_, tree(), executor_.context().notify());
    for (Entries batch; !(batch = source.next_batch()).empty();)
        pipeline.submit_as_items(std::move(batch));
    pipeline.finish();
}

bool SourceTree::has_changed() {
    return Fingerprint::of(executor_, tree(), Fingerprint::Covers::everything) != fingerprint_;
}

}  // namespace fhash::copy
