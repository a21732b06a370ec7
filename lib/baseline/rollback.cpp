#include "baseline/rollback.hpp"

namespace fhash {

namespace {

/// Parity goes by the longest digest, and that may have been added since.
void take_later_digests(std::optional<Entry>& earlier, const Entry& later) {
    if (earlier && earlier->checksums.size() < later.checksums.size() &&
        earlier->checksums.match(later.checksums))
        earlier->checksums = later.checksums;
}

}  // namespace

Rollback::Rollback(const Baseline& baseline, std::uint64_t generation)
    : header_(baseline.header()) {
    const std::string& manifest = baseline.name();
    const Header& header = baseline.header();
    const std::uint64_t since = header.history.since > 0 ? header.history.since : header.generation;
    if (generation > header.generation)
        throw Failure(manifest + ": is only generation " + std::to_string(header.generation));
    if (generation < since)
        throw Failure(manifest + ": its history is complete only from generation " +
                      std::to_string(since) + "; 'fhash log' shows all that it has");
    if (generation == header.generation) return;

    std::optional<Timestamp> created;
    const auto refuse = [](Severity, const std::string& problem) { throw Failure(problem); };
    // The records of one generation all tell where files were before it.
    std::map<std::string, std::string> renamed;
    std::uint64_t step = 0;
    baseline.history().read({generation}, refuse, [&](const HistoryRecord& record) {
        if (std::exchange(step, record.generation) != record.generation) old_names_.merge(renamed);
        if (!created) created = record.base_created;
        // The first step that mentions a path tells what was there before.
        if (record.after)
            earlier_.try_emplace(record.after->order_key(),
                                 Earlier{std::nullopt, record.generation});
        if (!record.before) return;
        Earlier& earlier =
            earlier_
                .try_emplace(record.before->order_key(), Earlier{std::nullopt, record.generation})
                .first->second;
        if (earlier.changed_in == record.generation) earlier.entry = record.before;
        take_later_digests(earlier.entry, *record.before);
        if (const Checksums& digests = record.before->checksums; !digests.empty())
            header_.algorithms = header_.algorithms.shared_with(digests.algorithms());
        if (record.after && record.after->path == record.before->path) return;
        const auto old_name = old_names_.extract(record.before->path);
        if (record.after && record.after->is_file() && (old_name || earlier.entry))
            renamed[record.after->path] = old_name ? old_name.mapped() : record.before->path;
    });
    old_names_.merge(renamed);
    if (auto top = earlier_.extract("./")) header_.top = std::move(top.mapped().entry);
    header_.generation = generation;
    header_.created = created.value_or(header.created);
}

void Rollback::follow_renames() {
    for (const auto& [name, old_name] : std::exchange(old_names_, {})) {
        std::optional<Entry>& now = earlier_[name].entry;
        std::optional<Entry>& then = earlier_[old_name].entry;
        if (now || !then) continue;
        now.swap(then);
        if (now) now->path = name;
    }
}

std::optional<Entry> Rollback::next(const std::function<std::optional<Entry>()>& later) {
    while (true) {
        if (!head_) head_ = later();
        if (earlier_.empty() || (head_ && head_->order_key() < earlier_.begin()->first))
            return std::exchange(head_, std::nullopt);
        auto changed = earlier_.extract(earlier_.begin());
        if (head_ && head_->order_key() == changed.key()) {
            take_later_digests(changed.mapped().entry, *head_);
            head_.reset();
        }
        if (changed.mapped().entry) return std::move(changed.mapped().entry);
    }
}

}  // namespace fhash
