#include "copy/source_tree.hpp"

#include <fcntl.h>

#include "base/path.hpp"
#include "baseline/tree_check.hpp"
#include "entry/content.hpp"
#include "lists/bag.hpp"
#include "lists/mhl_history.hpp"
#include "source/list_operand.hpp"
#include "walk/examine.hpp"
#include "walk/tree_source.hpp"

namespace fhash::copy {
namespace {

class FoundFiles final : public EntrySource {
public:
    explicit FoundFiles(const EntryList& found) : found_(found) {}

    Entries next_batch() override {
        Entries batch;
        while (next_ < found_.size() && batch.size() < batch_size) batch.push_back(found_[next_++]);
        return batch;
    }

private:
    const EntryList& found_;
    std::size_t next_ = 0;
};

Selection only_files() { return {.files_only = true}; }

}  // namespace

SourceTree::SourceTree(Executor& executor, const std::string& folder) : executor_(executor) {
    if (status_of(folder).or_fail(folder).type != FileType::dir)
        throw Failure(folder + ": is no folder; copy takes all that is in one");
    folder_ = open_operand(executor, folder, {});
    root_ = real_root(folder);
    open_records(folder);
    bool has_files = false;
    std::map<FileId, std::size_t> first_names;
    fingerprint_ = walk(executor.context().notify(), [&](Entry& entry, FileId id) {
        has_files |= entry.is_file();
        if (entry.is_file() && entry.links > 1) {
            const auto [first, is_new] = first_names.emplace(id, entries_.size());
            if (!is_new) entry.target = entries_[first->second].path;
        }
        entries_.add(entry);
    });
    if (!has_files) throw Failure(folder + ": holds no files; is its disk mounted?");
}

void SourceTree::open_records(const std::string& folder) {
    const auto open = [&](const std::string& path, OperandOptions::Bags bags) -> Operand& {
        return *records_.emplace_back(Record{open_operand(executor_, path, {.bags = bags})})
                    .operand;
    };
    if (const std::string manifest = manifest_meant_by(folder);
        status_at(AT_FDCWD, manifest.c_str(), false)) {
        if (!begins_like_manifest(manifest) ||
            open(manifest, OperandOptions::Bags::as_folder).root() != root_)
            throw Failure(manifest +
                          ": is not the manifest of its folder, and each copy needs that "
                          "name for its own; copy the folder above");
        own_files_ = records_.back().operand->own_files();
    }
    if (Bag::is_at(folder)) open(folder, OperandOptions::Bags::as_manifests);
    if (status_of(mhl_chain_of(folder)))
        open(mhl_chain_of(folder), OperandOptions::Bags::as_folder);
    own_files_.includes_leftovers = true;
    for (Record& record : records_) {
        record.operand->align_with(*folder_);
        for (const auto entries = record.operand->sorted_entries(only_files(), *folder_);;) {
            const Entries batch = entries->next_batch();
            if (batch.empty()) break;
            for (const Entry& file : batch) {
                for (std::size_t i = 0; i < file.checksums.size(); ++i)
                    algorithms_.add(*file.checksums[i].algorithm);
            }
        }
        record.entries = record.operand->sorted_entries(only_files(), *folder_);
    }
}

const Header* SourceTree::header() const {
    const Baseline* const baseline = records_.empty() ? nullptr : records_[0].operand->baseline();
    return baseline != nullptr ? &baseline->header() : nullptr;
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

const Entry* SourceTree::Record::find(const Entry& file) {
    while (true) {
        if (next == batch.size()) {
            batch = entries->next_batch();
            next = 0;
            if (batch.empty()) return nullptr;
        }
        if (const int order = compare_order(batch[next], file); order >= 0)
            return order == 0 ? &batch[next] : nullptr;
        ++next;
    }
}

bool SourceTree::is_as_recorded(const Entry& file) {
    return std::ranges::all_of(records_, [&](Record& record) {
        const Entry* const recorded = record.find(file);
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
            if (verdict.status != Status::ok) take(std::move(verdict));
        });
        Comparison comparison(executor_, std::move(options), tally);
        const auto recorded = record.operand->sorted_entries(only_files(), *folder_);
        FoundFiles files(found);
        comparison.compare(*recorded, files);
        comparison.finish(*recorded);
    }
}

}  // namespace fhash::copy
