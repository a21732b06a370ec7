#include "copy/source_records.hpp"

#include <unordered_set>

#include "base/path.hpp"
#include "baseline/tree_check.hpp"
#include "entry/content.hpp"
#include "lists/bag.hpp"
#include "lists/mhl_history.hpp"
#include "source/folder_operand.hpp"
#include "source/inner_record.hpp"

namespace fhash::copy {
namespace {

/// The files whose paths begin with `from`, with `to` in its place.
class FoundFiles final : public EntrySource {
public:
    FoundFiles(const EntryList& found, std::string from, std::string to)
        : found_(found), from_(std::move(from)), to_(std::move(to)) {
        for (std::size_t end = found.size(); next_ < end;) {
            const std::size_t middle = next_ + (end - next_) / 2;
            found[middle].path < from_ ? next_ = middle + 1 : end = middle;
        }
    }

    Entries next_batch() override {
        Entries batch;
        for (; next_ < found_.size() && batch.size() < batch_size; ++next_) {
            Entry file = found_[next_];
            if (!file.path.starts_with(from_)) break;
            file.path.replace(0, from_.size(), to_);
            batch.push_back(std::move(file));
        }
        return batch;
    }

private:
    const EntryList& found_;
    std::string from_;
    std::string to_;
    std::size_t next_ = 0;
};

std::string way_down(const std::string& from, const std::string& to) {
    return from != to && is_within(to, from) ? relative_path(to, from) + '/' : "";
}

}  // namespace

SourceRecords::SourceRecords(Executor& executor, std::string root)
    : executor_(executor), root_(std::move(root)) {
    for (std::string folder = root_;; folder = std::string(parent_path(folder))) {
        if (begins_like_manifest(manifest_meant_by(folder))) keep_open(manifest_meant_by(folder));
        if (Bag::is_at(folder)) keep_open(join_path(folder, bag_declaration_name));
        if (status_of(mhl_chain_of(folder))) keep_open(mhl_chain_of(folder));
        if (folder == "/") break;
    }
}

std::optional<SourceRecords::Record> SourceRecords::open(const std::string& path) const {
    std::string folder(parent_path(path));
    const bool is_bag = base_name(path) == bag_declaration_name;
    Record record{open_operand(executor_, is_bag ? folder : path,
                               {.bags = OperandOptions::Bags::as_manifests})};
    if (record.operand->baseline() != nullptr) {
        folder = record.operand->root();
    } else if (base_name(path) == mhl_chain_name) {
        folder = std::string(parent_path(folder));
    }
    const auto status = status_of(folder);
    if (!status || status->type != FileType::dir ||
        !(is_within(root_, folder) || is_within(folder, root_)))
        return std::nullopt;
    record.folder = folder_operand(executor_, folder);
    record.to_source = way_down(folder, root_);
    record.from_source = way_down(root_, folder);
    record.operand->align_with(*record.folder);
    return record;
}

bool SourceRecords::take_algorithms(const Record& record) {
    const auto files = record.files();
    bool has_files = false;
    for (Entries batch; !(batch = files->next_batch()).empty(); has_files = true) {
        for (const Entry& file : batch)
            algorithms_ = algorithms_.followed_by(file.checksums.algorithms());
    }
    return has_files;
}

void SourceRecords::keep_open(const std::string& path) {
    auto record = open(path);
    if (!record || (!take_algorithms(*record) && !record->to_source.empty())) return;
    if (path == manifest_meant_by(root_) && record->operand->root() == root_)
        manifest_ = record->operand->baseline();
    record->entries = record->files();
    open_.push_back(std::move(*record));
}

void SourceRecords::look_at(const Entry& entry) {
    const bool is_history = entry.is_folder() && base_name(entry.path) == mhl_folder_name;
    if (!is_history && !is_inner_record(root_, entry)) return;
    const std::string path = join_path(root_, entry.path);
    if (entry.path == bag_declaration_name || path == mhl_chain_of(root_)) return;
    try {
        if (is_history) {
            // Only its chain would be found, and that may be what it has lost.
            const std::string folder(parent_path(path));
            if (!status_of(mhl_chain_of(folder))) read_mhl_folder(folder, {}, say_nothing);
        } else if (parent_path(entry.path) == "." && entry.path.ends_with(".mhl")) {
            keep_open(path);
        } else if (const auto record = open(path); record && take_algorithms(*record)) {
            deeper_.push_back(path);
        }
    } catch (const Failure& failure) {
        ++unreadable_;
        executor_.context().notify()(
            Severity::error, path + " cannot be used to check its files: " + failure.what());
    }
}

std::unique_ptr<EntrySource> SourceRecords::Record::files() const {
    Selection selection{.files_only = true};
    if (!to_source.empty()) selection.paths = {{normal_path(to_source)}};
    return operand->sorted_entries(std::move(selection), *folder);
}

const Entry* SourceRecords::Record::find(const std::string& path) {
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

bool SourceRecords::is_as_recorded(const Entry& file) {
    return std::ranges::all_of(open_, [&](Record& record) {
        if (!file.path.starts_with(record.from_source)) return true;
        const Entry* const recorded =
            record.find(record.to_source + file.path.substr(record.from_source.size()));
        Baseline* const baseline = record.operand->baseline();
        return recorded != nullptr && same_content(*recorded, file) &&
               (baseline == nullptr || !baseline->is_damaged(*recorded));
    });
}

void SourceRecords::judge(const EntryList& found, const VerdictSink& take) {
    // A nested MHL history is also a part of the one above it.
    std::unordered_set<std::uint64_t> given;
    const VerdictSink take_once = [&](Verdict verdict) {
        const std::uint64_t path = text_key(verdict.subject().path);
        if (given.insert(mix(path, verdict.status, verdict.change, verdict.record_is_damaged))
                .second)
            take(std::move(verdict));
    };
    for (Record& record : open_) judge(record, found, take_once);
    for (const std::string& path : deeper_) {
        if (auto record = open(path)) judge(*record, found, take_once);
    }
}

void SourceRecords::judge(Record& record, const EntryList& found, const VerdictSink& take) const {
    record.entries.reset();
    Comparison::Options options{
        .algorithms = record.operand->algorithms().value_or(AlgorithmList()),
        .rule = rule_of({}, true)};
    if (options.algorithms.empty()) options.algorithms = algorithms_;
    if (options.algorithms.empty()) return;
    if (Baseline* const baseline = record.operand->baseline()) {
        options.rule = rule_of(baseline->header().scope, true);
        options.header_error = baseline->header_error();
        options.damage = &baseline->damage().known();
    }
    Tally tally({}, [&](Verdict verdict) {
        if (verdict.status == Status::ok || (verdict.status == Status::added && !verdict.is_held()))
            return;
        for (auto* side : {&verdict.before, &verdict.after}) {
            if (*side && (*side)->path.starts_with(record.to_source))
                (*side)->path.replace(0, record.to_source.size(), record.from_source);
        }
        take(std::move(verdict));
    });
    Comparison comparison(executor_, std::move(options), tally);
    const auto recorded = record.files();
    FoundFiles files(found, record.from_source, record.to_source);
    comparison.compare(*recorded, files);
    comparison.finish(*recorded);
}

}  // namespace fhash::copy
