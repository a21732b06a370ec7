#include "copy/source_tree.hpp"

#include <fcntl.h>

#include <set>

#include "base/path.hpp"
#include "baseline/tree_check.hpp"
#include "entry/content.hpp"
#include "lists/bag.hpp"
#include "lists/mhl_history.hpp"
#include "source/folder_operand.hpp"
#include "walk/examine.hpp"
#include "walk/tree_source.hpp"

namespace fhash::copy {
namespace {

class FoundFiles final : public EntrySource {
public:
    FoundFiles(const EntryList& found, std::string prefix)
        : found_(found), prefix_(std::move(prefix)) {}

    Entries next_batch() override {
        Entries batch;
        while (next_ < found_.size() && batch.size() < batch_size)
            batch.emplace_back(found_[next_++]).path.insert(0, prefix_);
        return batch;
    }

private:
    const EntryList& found_;
    std::string prefix_;
    std::size_t next_ = 0;
};

}  // namespace

SourceTree::SourceTree(Executor& executor, const std::string& folder) : executor_(executor) {
    if (status_of(folder).or_fail(folder).type != FileType::dir)
        throw Failure(folder + ": is not a folder; copy works on whole folders");
    root_ = real_root(folder);
    for (std::string above = root_;; above = std::string(parent_path(above))) {
        open_records_in(above);
        if (above == "/") break;
    }
    expect_free_names(folder);
    if (manifest_ != nullptr) own_files_ = manifest_->own_files();
    own_files_.includes_leftovers = true;
    std::set<std::string> leftovers;
    own_files_.on_leftover = [&](const std::string& path) { leftovers.insert(path); };
    bool has_files = false;
    std::map<FileId, std::size_t> first_names;
    fingerprint_ = walk(executor.context().notify(), [&](Entry& entry, FileId id) {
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
}

void SourceTree::open_records_in(const std::string& folder) {
    const std::string prefix = folder == root_ ? "" : relative_path(root_, folder) + '/';
    const auto open = [&](const std::string& path) {
        Record record{open_operand(executor_, path, {.bags = OperandOptions::Bags::as_manifests}),
                      folder_operand(executor_, folder), prefix};
        if (record.operand->baseline() != nullptr && record.operand->root() != folder) return;
        if (prefix.empty() && manifest_ == nullptr) manifest_ = record.operand->baseline();
        record.operand->align_with(*record.folder);
        const auto files = record.files();
        bool has_files = false;
        for (Entries batch; !(batch = files->next_batch()).empty(); has_files = true) {
            for (const Entry& file : batch)
                algorithms_ = algorithms_.followed_by(file.checksums.algorithms());
        }
        if (!has_files && !prefix.empty()) return;
        record.entries = record.files();
        records_.push_back(std::move(record));
    };
    if (begins_like_manifest(manifest_meant_by(folder))) open(manifest_meant_by(folder));
    if (Bag::is_at(folder)) open(folder);
    if (status_of(mhl_chain_of(folder))) open(mhl_chain_of(folder));
    const auto names = prefix.empty() ? Listing::of(folder) : Error();
    for (std::size_t i = 0; names && i < names->size(); ++i) {
        const std::string path = join_path(folder, (*names)[i].text);
        if ((*names)[i].type != FileType::file || !path.ends_with(".mhl") || !is_mhl_record(path))
            continue;
        try {
            open(path);
        } catch (const Failure& failure) {
            ++unreadable_records_;
            executor_.context().notify()(
                Severity::error, path + " cannot be used to check its files: " + failure.what());
        }
    }
}

void SourceTree::expect_free_names(const std::string& folder) const {
    for (const std::string& path : names_reserved_by(manifest_meant_by(folder))) {
        if (manifest_ == nullptr && status_at(AT_FDCWD, path.c_str(), false))
            throw Failure(path +
                          ": is not a manifest of its folder, and each copy needs that name for "
                          "its manifest; copy the parent folder");
    }
}

bool SourceTree::has_manifest_folder() const {
    return manifest_ != nullptr &&
           (status_of(manifest_->folder().path()) || !manifest_->folder().unmigrated().empty());
}

std::vector<std::uint64_t> SourceTree::take_path_keys() {
    std::ranges::sort(path_keys_);
    return std::move(path_keys_);
}

std::uint64_t SourceTree::walk(const Notify& notify,
                               const std::function<void(Entry&, FileId)>& visit) {
    struct Item {
        Entry entry;
        FileId id;
    };
    std::uint64_t fingerprint = 0;
    Pipeline<Item, Delivered<Item>> pipeline(
        executor_,
        {.request =
             [&](Item& item, Workspace& workspace, ReadRequests&) {
                 auto& [entry, id] = item;
                 if (!entry.error.empty()) return;
                 const auto status = workspace.resolver.status(entry.location);
                 if (!status) return set_error(entry, status.error());
                 id = status->id;
                 entry.mtime = status->mtime;
                 describe(entry, *status, workspace.resolver, visit && entry.is_folder());
             },
         .conclude = [](Item& item, std::span<Ticket>,
                        Delivered<Item>& out) { out.push_back(std::move(item)); },
         .deliver =
             [&](Delivered<Item>& items) {
                 for (auto& [entry, id] : items) {
                     const Timestamp mtime =
                         entry.is_folder() ? Timestamp() : entry.mtime.value_or(Timestamp());
                     fingerprint += mix(text_key(entry.path) ^ text_key(entry.target) * 3,
                                        entry.size.value_or(0), mtime.seconds, mtime.nanoseconds);
                     if (visit) visit(entry, id);
                 }
             }});
    Tree tree{.root = root_};
    tree.scope.paths = {"."};
    tree.own_files = own_files_;
    TreeSource source(executor_, std::move(tree), notify);
    for (Entries batch; !(batch = source.next_batch()).empty();)
        pipeline.submit_as_items(std::move(batch));
    pipeline.finish();
    return fingerprint;
}

bool SourceTree::has_changed() { return walk(say_nothing, {}) != fingerprint_; }

std::unique_ptr<EntrySource> SourceTree::Record::files() const {
    Selection selection{.files_only = true};
    if (!prefix.empty()) selection.paths = {{normal_path(prefix)}};
    return operand->sorted_entries(std::move(selection), *folder);
}

const Entry* SourceTree::Record::find(const std::string& path) {
    while (true) {
        if (next == batch.size()) {
            batch = entries->next_batch();
            next = 0;
            if (batch.empty()) return nullptr;
        }
        if (const int order = batch[next].path.compare(path); order >= 0)
            return order == 0 ? &batch[next] : nullptr;
        ++next;
    }
}

bool SourceTree::is_as_recorded(const Entry& file) {
    return std::ranges::all_of(records_, [&](Record& record) {
        const Entry* const recorded = record.find(record.prefix + file.path);
        Baseline* const baseline = record.operand->baseline();
        return recorded != nullptr && same_content(*recorded, file) &&
               (baseline == nullptr || !baseline->is_damaged(*recorded));
    });
}

void SourceTree::judge(const EntryList& found, const VerdictSink& take) {
    for (Record& record : records_) {
        record.entries.reset();
        Comparison::Options options{
            .algorithms = record.operand->algorithms().value_or(AlgorithmList()),
            .rule = rule_of({}, true)};
        if (options.algorithms.empty()) options.algorithms = algorithms_;
        if (options.algorithms.empty()) continue;
        if (Baseline* const baseline = record.operand->baseline()) {
            options.rule = rule_of(baseline->header().scope, true);
            options.header_error = baseline->header_error();
            options.damage = &baseline->damage().known();
        }
        Tally tally({}, [&](Verdict verdict) {
            for (auto* side : {&verdict.before, &verdict.after}) {
                if (*side && (*side)->path.starts_with(record.prefix))
                    (*side)->path.erase(0, record.prefix.size());
            }
            if (verdict.status != Status::ok) take(std::move(verdict));
        });
        Comparison comparison(executor_, std::move(options), tally);
        const auto recorded = record.files();
        FoundFiles files(found, record.prefix);
        comparison.compare(*recorded, files);
        comparison.finish(*recorded);
    }
}

}  // namespace fhash::copy
