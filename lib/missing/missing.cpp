// The sources are read first, and only their digests and identities stay in memory. The references
// then stream past, so an archive of any size costs nothing more.
#include "missing/missing.hpp"

#include <algorithm>
#include <numeric>

#include "base/path.hpp"
#include "base/text.hpp"
#include "entry/entry_spool.hpp"
#include "hash/batch.hpp"
#include "lists/bag.hpp"
#include "lists/mhl_history.hpp"
#include "missing/copy_finder.hpp"
#include "missing/listed_parts.hpp"
#include "missing/missing_operand.hpp"
#include "pipeline/pipeline.hpp"
#include "source/container_operand.hpp"
#include "source/list_operand.hpp"
#include "walk/places.hpp"

namespace fhash {
namespace {

class MissingSearch {
public:
    MissingSearch(Executor& executor, const MissingRequest& request)
        : executor_(executor),
          notify_(executor.context().notify()),
          request_(request),
          copies_(request.assume_separate, notify_) {}

    MissingTotals run() {
        for (const std::string& path : request_.sources)
            as_source([&] { sources_.push_back({.operand = open(path, {}), .is_source = true}); });
        for (const std::string& path : request_.references) references_.push_back({open(path, {})});
        for (const std::string& path : request_.offline) open_offline(path);
        // It leaves names out, so it is for a source only if it can be meant for nothing else.
        if (!request_.strip.empty() && !strip(references_) && !strip(sources_))
            throw Failure("--strip is for lists");
        for (MissingOperand& source : sources_) as_source([&] { source->algorithms(); });
        choose_algorithms(sources_, references_, request_.algorithm, notify_);
        for (auto* side : {&sources_, &references_}) {
            for (MissingOperand& operand : *side) note_parts(operand);
        }

        for (MissingOperand& source : sources_) read_source(source);
        copies_.seal();
        std::sort(sizes_.begin(), sizes_.end());
        // Only files of those sizes are read, so about one for each file of the sources.
        const std::uint64_t bytes = std::accumulate(sizes_.begin(), sizes_.end(), std::uint64_t{0});
        executor_.context().begin_phase("searching", bytes);
        for (MissingOperand& reference : references_) search(reference);
        copies_.write_back();
        for (MissingOperand& source : sources_) expect_unchanged(source);

        for (const EntrySpool::Handle handle : handles_) conclude(files_.get(handle));
        copies_.warn(totals_.missing > 0);
        const bool matches_nothing =
            totals_.held == 0 && totals_.missing > 0 && !copies_.has_refused_any();
        for (const auto* side : {&sources_, &references_}) {
            for (const MissingOperand& operand : *side) {
                if (side == &sources_ ? operand->algorithms().has_value() : operand.is_offline)
                    totals_.unread.push_back(operand->name());
                if (matches_nothing && operand->list() != nullptr)
                    operand->list()->warn_of_guessed_algorithm();
            }
        }
        return totals_;
    }

private:
    struct Item {
        Entry entry;
        std::optional<FileStatus> status;  // of what was found on the disk
        Checksums recorded;                // of a file that a record has led to
    };

    struct Scan {
        WalkOptions walk;
        /// Sees each entry before anything is read.
        std::function<void(Entry&)> prepare;
        /// Whether a file of this size is to be read. Called on any thread.
        std::function<bool(std::uint64_t)> may_matter;
    };

    std::unique_ptr<Operand> open(const std::string& path, OperandOptions options) {
        options.algorithm = request_.algorithm;
        return open_operand(executor_, path, options);
    }

    /// False if there is no list among them.
    bool strip(std::deque<MissingOperand>& operands) const {
        bool has_list = false;
        for (MissingOperand& operand : operands) {
            if (operand->list() == nullptr) continue;
            operand->list()->set_strip(request_.strip);
            has_list = true;
        }
        return has_list;
    }

    void note_parts(MissingOperand& operand) {
        if (ContainerOperand* const container = operand->container())
            return container->read_by(operand.compared_by);
        for (std::size_t i = 0; i < operand.compared_by.size() && !operand->is_on_disk(); ++i) {
            if (operand.compared_by[i].has_any_part_size)
                parts_.add(*operand->entries({}), operand.compared_by[i]);
        }
    }

    /// Whether a file is a list shows only when it is read.
    static void as_source(const std::function<void()>& open_or_read) {
        try {
            open_or_read();
        } catch (const Failure& failure) {
            if (failure.code() != 0) throw;
            throw Failure(
                failure.what() +
                std::string(
                    "; a source is a folder, a manifest or list of one, or a tar or zip file"));
        }
    }

    void open_offline(const std::string& path) {
        if (const std::string manifest = manifest_meant_by(path);
            manifest != path && !status_of(manifest) && !has_mhl_history(path))
            throw Failure(path + ": has no manifest.json for --offline; give the folder with --in");
        auto record =
            open(path, {.folders = OperandOptions::Folders::as_manifest, .marks_damage = true});
        if (record->container() != nullptr)
            throw Failure(path +
                          ": is a tar or zip file, not a manifest or list; give it with --in");
        if (ListOperand* const list = record->list()) list->set_offline();
        references_.push_back({.operand = std::move(record), .is_offline = true});
    }

    void scan(MissingOperand& operand, const Scan& how, const std::function<void(Item&)>& visit) {
        Pipeline<Item, Delivered<Item>> pipeline(
            executor_,
            {.request =
                 [&](Item& item, Workspace& workspace, ReadRequests& requests) {
                     Entry& entry = item.entry;
                     if (entry.access == Access::listed) std::swap(item.recorded, entry.checksums);
                     if (!entry.is_unread()) return;
                     // One that cannot be opened is left for the reader to name.
                     const auto file =
                         how.may_matter ? workspace.resolver.open(entry.location) : Error{};
                     if (file && !how.may_matter(file->status.size)) return;
                     ReadRequest& read =
                         requests.emplace_back(request_for(entry, operand.compared_by, false));
                     read.expected = ExpectedContent::of(item.recorded);
                     parts_.prepare(workspace.resolver, read);
                 },
             .conclude =
                 [](Item& item, std::span<Ticket> reads, Delivered<Item>& out) {
                     if (!reads.empty()) {
                         item.status = reads.front().result.status;
                         take_result(item.entry, reads.front());
                     }
                     out.push_back(std::move(item));
                 },
             .deliver =
                 [&](Delivered<Item>& items) {
                     std::for_each(items.begin(), items.end(), visit);
                 }});
        const auto entries = operand.entries(how.walk);
        for (Entries batch; !(batch = entries->next_batch()).empty();) {
            if (how.prepare) std::for_each(batch.begin(), batch.end(), how.prepare);
            pipeline.submit_as_items(std::move(batch));
        }
        pipeline.finish();
    }

    void report(const MissingOperand& operand, const Entry& entry, const std::string& problem) {
        ++totals_.unreadable;
        notify_(Severity::error, operand.shown(entry) + ": " + problem);
    }

    void read_source(MissingOperand& source) {
        const bool is_bag = source->is_on_disk() && Bag::is_at(source->root());
        if (is_bag)
            notify_(Severity::note, source->name() + ": the bag's own tag files are left out");
        const Baseline* const baseline = source->baseline();
        const Header* const header = baseline != nullptr ? &baseline->header() : nullptr;
        if (source.is_partial(request_.walk))
            notify_(Severity::error,
                    source->name() +
                        ": was made with exclusions, skip rules, --shard or -x, so it does not "
                        "list all of the source; give the folder, a manifest of all of it, or the "
                        "same "
                        "--exclude and -x");
        if (source->is_on_disk()) copies_.add_source_folder(source->root());
        if (header != nullptr && !source->root().empty()) {
            for (const std::string& path : header->scope.paths)
                copies_.add_source_folder(join_path(source->root(), path));
        }

        bool has_files = false;
        scan(source, {request_.walk}, [&](Item& item) {
            const Entry& entry = item.entry;
            if (item.status) source.fingerprint.add(entry.path, *item.status);
            if (is_bag && is_bag_tag_file(entry.path)) return;
            has_files |= entry.is_file();
            add_source_entry(source, item);
        });
        if (!has_files)
            notify_(Severity::error, source->name() + ": holds no files; is its disk mounted?");
    }

    /// What has arrived since it was read has not been looked for.
    void expect_unchanged(MissingOperand& source) {
        bool has_changed = false;
        if (ContainerOperand* const container = source->container()) {
            const auto now = status_of(container->root());
            has_changed = !now || !now->same_version(container->file().status());
        } else if (source->is_on_disk() && totals_.unreadable == 0) {
            const Tree tree{.root = source->root(),
                            .scope = {.paths = {"."}, .walk = request_.walk}};
            has_changed =
                source.fingerprint != Fingerprint::of(executor_, tree, Fingerprint::Covers::files);
        }
        if (has_changed)
            notify_(Severity::error, source->name() +
                                         ": has changed since it was read; run this again when "
                                         "nothing writes to it");
    }

    void add_source_entry(MissingOperand& source, const Item& item) {
        const Entry& entry = item.entry;
        if (!entry.error.empty()) {
            const std::string when =
                source->is_on_disk() ? "" : "could not be read when it was recorded: ";
            return report(source, entry, when + entry.error);
        }
        if (!entry.is_file()) {
            totals_.others += entry.is_folder() ? 0 : 1;
            return;
        }
        Entry kept{.path = source.shown(entry), .size = entry.size};
        for (std::size_t i = 0; i < entry.checksums.size(); ++i) {
            if (source.compared_by.contains(*entry.checksums[i].algorithm))
                kept.checksums.add(entry.checksums[i]);
        }
        if (kept.checksums.empty()) return report(source, entry, "its content is not recorded");
        if (entry.size ? *entry.size == 0 : is_of_nothing(kept.checksums[0])) {
            ++totals_.empty;
            return;
        }
        copies_.add_source_file(kept.checksums, locate_source(source, item));
        if (entry.size) sizes_.push_back(*entry.size);
        knows_all_sizes_ &= entry.size.has_value();
        handles_.push_back(files_.add(kept));
    }

    StoredFile locate_source(MissingOperand& source, const Item& item) {
        if (item.status) return copies_.locate(item.entry.location.path, *item.status);
        if (ContainerOperand* const container = source->container())
            return copies_.locate(container->root(), container->file().status());
        const auto [path, status] = source.find(item.entry);
        const bool is_there = status && status->type == FileType::file &&
                              status->size == item.entry.size.value_or(status->size);
        return is_there ? copies_.locate(path, *status) : StoredFile{};
    }

    /// A list tells an empty file only by its digest.
    bool is_of_nothing(const Checksum& checksum) {
        auto [known, is_new] = digests_of_nothing_.try_emplace(checksum.algorithm);
        if (is_new) {
            Scheduler scheduler(executor_.context().choice(*checksum.algorithm));
            known->second = hash_one(scheduler, {});
        }
        return known->second == checksum.digest;
    }

    void search(MissingOperand& reference) {
        const std::string list = reference->location();
        if (!list.empty() && std::any_of(sources_.begin(), sources_.end(), [&](const auto& source) {
                return source->location() == list;
            }))
            return notify_(
                Severity::warning,
                reference->name() + ": is also a source, so it does not count as a copy");
        if (reference.is_offline) return believe(reference);
        if (ContainerOperand* const container = reference->container()) {
            return scan(reference, {}, [&](const Item& item) {
                if (is_wanted(item.entry))
                    copies_.offer(container->name(), item.entry.checksums, container->root(),
                                  container->file().status(), item.entry.path);
            });
        }
        if (!reference->is_on_disk()) return read_recorded_files(reference);
        const auto may_matter = [&](std::uint64_t size) {
            return !knows_all_sizes_ || std::binary_search(sizes_.begin(), sizes_.end(), size);
        };
        scan(reference, {.may_matter = may_matter}, [&](Item& item) { offer(reference, item); });
    }

    void offer(const MissingOperand& reference, const Item& item) {
        const Entry& entry = item.entry;
        if (!entry.error.empty()) return report(reference, entry, entry.error);
        if (item.status && is_wanted(entry))
            copies_.offer(reference->name(), entry.checksums, entry.location.path, *item.status);
    }

    /// The record only says which files are worth reading.
    void read_recorded_files(MissingOperand& record) {
        bool has_files = false;
        bool is_attached = false;
        std::uint64_t lost = 0;
        const auto prepare = [&](Entry& entry) {
            const bool wanted = is_wanted(entry);
            const bool is_file = entry.is_file();
            Checksums recorded = std::move(entry.checksums);
            entry = {.path = std::move(entry.path)};
            if (!is_file || (is_attached && !wanted)) return;
            has_files = true;
            auto [path, status] = record.find(entry);
            const bool is_absent = !status && status.error().is_absence();
            is_attached |= !is_absent;
            const bool is_gone = is_absent || (status && status->type != FileType::file);
            lost += wanted && is_gone ? 1 : 0;
            if (!wanted || is_gone) return;
            entry.location = {std::move(path)};
            entry.access = Access::listed;
            entry.checksums = std::move(recorded);
        };
        scan(record, {.prepare = prepare}, [&](Item& item) {
            const Checksums& found = item.entry.checksums;
            bool is_compared = false;
            bool is_equal = false;
            for (std::size_t i = 0; i < found.size(); ++i) {
                const Checksum* const recorded = item.recorded.find(*found[i].algorithm);
                is_compared |= recorded != nullptr;
                is_equal |= recorded != nullptr && recorded->digest == found[i].digest;
            }
            lost += is_compared && !is_equal ? 1 : 0;
            offer(record, item);
        });
        if (is_attached && lost > 0)
            notify_(Severity::warning, record->name() + ": its tree no longer has " +
                                           counted(lost, "file") +
                                           " as recorded; 'fhash verify' names them");
        if (has_files && !is_attached)
            notify_(Severity::error,
                    record->name() +
                        ": none of its files is there; attach its disk, or give it with --offline "
                        "to rely on it without reading them");
    }

    void believe(MissingOperand& record) {
        // A folder's marker may be listed after its files.
        EntrySpool claims;
        std::deque<EntrySpool::Handle> handles;
        std::vector<std::string> moved_folders;
        scan(record, {}, [&](Item& item) {
            const Entry& entry = item.entry;
            if (base_name(entry.path) == moved_copies_marker)
                moved_folders.push_back(normal_path(parent_path(entry.path)));
            if (is_wanted(entry)) handles.push_back(claims.add(entry));
        });
        for (const EntrySpool::Handle handle : handles) {
            const Entry entry = claims.get(handle);
            const bool was_moved = std::ranges::any_of(moved_folders, [&](const auto& folder) {
                return is_within(normal_listed_path(entry.path), folder);
            });
            copies_.believe(record->name(), entry.checksums, record.find(entry).path, was_moved);
        }
    }

    bool is_wanted(const Entry& entry) const {
        return entry.is_file() && !entry.corrupt && entry.error.empty() &&
               copies_.wants(entry.checksums);
    }

    void conclude(const Entry& file) {
        if (copies_.conclude(file.path, file.checksums)) {
            ++totals_.held;
            return;
        }
        ++totals_.missing;
        totals_.missing_bytes += file.size.value_or(0);
        request_.on_missing(file);
    }

    Executor& executor_;
    const Notify& notify_;
    const MissingRequest& request_;
    std::deque<MissingOperand> sources_;
    std::deque<MissingOperand> references_;
    ListedParts parts_;

    // Of the sources.
    EntrySpool files_;
    std::deque<EntrySpool::Handle> handles_;
    std::deque<std::uint64_t> sizes_;
    bool knows_all_sizes_ = true;

    std::map<const Algorithm*, Digest> digests_of_nothing_;
    CopyFinder copies_;
    MissingTotals totals_;
};

}  // namespace

MissingTotals find_missing(Executor& executor, const MissingRequest& request) {
    return MissingSearch(executor, request).run();
}

}  // namespace fhash
