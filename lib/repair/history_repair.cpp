#include "base/path.hpp"
#include "baseline/audit.hpp"
#include "baseline/parity_check.hpp"
#include "repair/manifest_repair.hpp"

namespace fhash::repair {
namespace {

/// A file of the history has the same name in every copy, and that name has its digest.
std::vector<Location> copies_of(const HistoryFile& file, const Copies& copies) {
    std::vector<Location> places;
    for (const Copies::Manifest& manifest : copies.manifests()) {
        const BaselineFolder folder(manifest.path);
        const std::string path =
            file.generation == 0 ? folder.first_history()
                                 : join_path(folder[BaselineFolder::Part::history], file.name());
        if (status_of(path)) places.push_back({path});
    }
    return places;
}

/// The manifest knows only the length of the file of version 1.
std::optional<HistoryFile> first_history_in(const Copies& copies, const Baseline& baseline) {
    const std::uint64_t bytes = baseline.header().history.bytes;
    if (bytes == 0 || !baseline.folder().first_history().empty()) return std::nullopt;
    for (const Copies::Manifest& manifest : copies.manifests()) {
        const auto file =
            HistoryFile::named(base_name(BaselineFolder(manifest.path).first_history()));
        if (file && file->size >= bytes) return file;
    }
    return std::nullopt;
}

}  // namespace

std::vector<Verdict> repair_history(const TreeCheck& check, const Copies& copies,
                                    const parity::Store* parity, DamagedFolder& damaged_folder,
                                    bool dry_run) {
    const Baseline& baseline = check.baseline;
    const History history = baseline.history();
    const auto head = HistoryFile::named(baseline.header().history.head);
    // A history that is gone altogether is no damage, and comes back only from a copy.
    std::vector<Verdict> verdicts =
        history.is_absent() ? std::vector<Verdict>() : audit_history(check);
    const auto add_if_missing = [&](const std::optional<HistoryFile>& file) {
        if (!file) return;
        Entry recorded = file->entry(history.folder());
        recorded.path = check.shown(recorded.path);
        const auto is_that = [&](const Verdict& known) {
            return known.subject().path == recorded.path;
        };
        if (!status_of(recorded.location.path) && std::ranges::none_of(verdicts, is_that))
            verdicts.emplace_back(Verdict{.status = Status::missing, .is_of_history = true})
                .before = recorded;
    };
    if (head && !copies_of(*head, copies).empty()) add_if_missing(head);
    if (!head || !history.is_absent() || !verdicts.empty())
        add_if_missing(first_history_in(copies, baseline));

    // Only a file that has been mended tells which came before it.
    for (std::size_t i = 0; i < verdicts.size(); ++i) {  // NOLINT(modernize-loop-convert)
        Verdict& verdict = verdicts[i];
        Entry recorded = verdict.before.value_or(Entry());
        const HistoryFile file =
            HistoryFile::named(base_name(recorded.path)).value_or(HistoryFile());
        if (verdict.status == Status::unreadable && !has_bad_sectors(verdict)) continue;
        if (!verdict.after) take_permissions(recorded, baseline.path());
        std::string previous;
        FileRepair job{.recorded = recorded,
                       .names = {recorded.location},
                       .found = verdict.after ? &*verdict.after : nullptr,
                       .copies = copies_of(file, copies),
                       .approve = [&](const std::string& rebuilt) {
                           previous = previous_history_file({rebuilt}).value_or("");
                       }};
        if (parity != nullptr)
            job.parity =
                parity->open(parity_label(recorded.checksums, baseline.header().parity), file.size);
        if (!dry_run) baseline.folder().create(BaselineFolder::Part::history);
        const Damage damage =
            damaged_folder.repair(baseline.executor(), std::move(job), file.name(), dry_run);
        if (damage.is_repairable) {
            verdict.damage = std::make_shared<const Damage>(damage);
        } else {
            baseline.notify()(
                Severity::warning,
                recorded.location.path + ": cannot be repaired; give --from a copy that has it");
        }
        add_if_missing(HistoryFile::named(previous));
    }
    return verdicts;
}

}  // namespace fhash::repair
