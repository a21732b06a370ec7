#include "record/make_mhl.hpp"

#include <set>

#include "base/path.hpp"
#include "entry/content.hpp"
#include "pipeline/pipeline.hpp"
#include "record/inner_records.hpp"
#include "walk/examine.hpp"
#include "walk/tree_source.hpp"

namespace fhash {
namespace {

class MhlMaker {
public:
    MhlMaker(Executor& executor, const std::string& folder, MhlWriter::Options options)
        : executor_(executor),
          notify_(executor.context().notify()),
          name_(folder),
          root_(real_root(folder)),
          writer_(folder, std::move(options), notify_) {
        writer_.on_missing = [this](const std::string& path) {
            ++totals_.missing;
            report(Severity::warning, path, "is missing");
        };
    }

    MhlTotals run(const KnownContent& known) {
        find_known_damage(known);
        Pipeline<Entry, Delivered<Entry>> hasher(
            executor_,
            {.request =
                 [&](Entry& entry, Workspace& workspace, ReadRequests& requests) {
                     if (known && entry.is_unread()) {
                         examine(entry, workspace.resolver, false);
                         entry.checksums = checksums_by(writer_.algorithms(), known(entry));
                     }
                     follow_link_to_file(entry);
                     if (entry.is_unread())
                         requests.push_back(request_for(entry, writer_.algorithms(), false));
                 },
             .conclude =
                 [](Entry& entry, std::span<Ticket> reads, Delivered<Entry>& out) {
                     if (!reads.empty()) take_result(entry, reads.front());
                     if (entry.access != Access::gone) out.push_back(std::move(entry));
                 },
             .deliver =
                 [this](Delivered<Entry>& entries) {
                     for (const Entry& entry : entries) record(entry);
                 }});
        walk(writer_.ignored(), notify_, [&](Entries batch) { hasher.submit(std::move(batch)); });
        hasher.finish();
        if (would_record_damage_)
            throw Failure(name_ + ": no generation was written, as it would record damage");
        totals_.manifest = join_path(name_, writer_.commit());
        return totals_;
    }

private:
    void walk(const std::vector<std::string>& excludes, const Notify& notify,
              const std::function<void(Entries)>& take) {
        TreeSource tree(executor_,
                        {.root = root_, .scope = {.paths = {"."}, .walk = {.excludes = excludes}}},
                        notify);
        for (Entries batch; !(batch = tree.next_batch()).empty();) take(std::move(batch));
    }

    /// What a manifest or bag in the folder shows to be damaged must not become an original.
    void find_known_damage(const KnownContent& known) {
        std::vector<std::string> records;
        walk({std::string(mhl_folder_name) + '/'}, say_nothing, [&](const Entries& batch) {
            for (const Entry& entry : batch) {
                if (is_inner_record(root_, entry)) records.push_back(entry.path);
            }
        });
        check_inner_records(
            executor_, root_, records, writer_.algorithms(),
            [&](const KnownDamage::Row& row) { damaged_.insert(row.bad.path); }, known);
    }

    /// MHL has no links, and other tools record the file that one leads to.
    void follow_link_to_file(Entry& entry) const {
        if (entry.type != FileType::symlink) return;
        const std::string place = join_path(root_, entry.path);
        if (const auto status = status_of(place); status && status->type == FileType::file)
            entry = {.path = entry.path, .access = Access::listed, .location = {place}};
    }

    void record(const Entry& entry) {
        using Outcome = MhlWriter::Outcome;
        if (entry.path == ".") {
            if (entry.error.empty()) return;
            throw Failure(name_ + ": " + entry.error);
        }
        const Result<Outcome> outcome = writer_.add(entry);
        if (!outcome) return report(Severity::error, entry.path, outcome.error().message);
        if (entry.is_folder()) return;
        if (*outcome == Outcome::original && damaged_.contains(entry.path)) {
            would_record_damage_ = true;
            report(Severity::error, entry.path,
                   "differs from the manifest or bag in its folder; repair or accept it there");
        }
        totals_.original += *outcome == Outcome::original ? 1 : 0;
        totals_.verified += *outcome == Outcome::verified ? 1 : 0;
        if (*outcome != Outcome::failed) return;
        ++totals_.failed;
        report(Severity::warning, entry.path,
               "differs from its history, and is recorded as failed");
    }

    void report(Severity severity, const std::string& path, const std::string& text) const {
        notify_(severity, join_path(name_, path) + ": " + text);
    }

    Executor& executor_;
    const Notify& notify_;
    std::string name_;
    std::string root_;
    MhlWriter writer_;
    std::set<std::string> damaged_;
    bool would_record_damage_ = false;
    MhlTotals totals_;
};

}  // namespace

MhlTotals make_mhl(Executor& executor, const std::string& folder, MhlWriter::Options options,
                   const KnownContent& known) {
    return MhlMaker(executor, folder, std::move(options)).run(known);
}

}  // namespace fhash
