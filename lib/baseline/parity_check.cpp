#include "baseline/parity_check.hpp"

#include "base/path.hpp"
#include "compare/mtimes.hpp"
#include "parity/assemble.hpp"

namespace fhash {

namespace {

bool is_named_like_parity(std::string_view name) {
    return parity::Label::parse(name) || name.starts_with(parity::pack_prefix) ||
           name.starts_with(parity::draft_prefix) || name.starts_with("manifest-");
}

}  // namespace

bool has_bad_sectors(const Verdict& verdict) {
    if (verdict.status != Status::unreadable || !verdict.before || !verdict.after ||
        verdict.before->checksums.empty() || !verdict.after->size)
        return false;
    // What disks, and file systems that have checksums, answer.
    constexpr std::array failures{EIO, ENODATA, EILSEQ, EBADMSG, EUCLEAN};
    return std::any_of(failures.begin(), failures.end(), [&](int code) {
        return verdict.after->error == Error::system(code).message;
    });
}

bool is_proven_damage(const Verdict& verdict) {
    if (!verdict.before || !verdict.after || verdict.record_is_damaged) return false;
    if (!has_bad_sectors(verdict))
        return verdict.status == Status::corrupt && verdict.changes.content;
    const Entry& recorded = *verdict.before;
    const Entry& found = *verdict.after;
    return (!recorded.mtime || !found.mtime || is_same_moment(*recorded.mtime, *found.mtime)) &&
           (!recorded.size || is_same_or_cut(*recorded.size, found.size.value_or(0)));
}

std::unique_ptr<parity::Store> ParityCheck::open_store(const Baseline& baseline) {
    if (!baseline.header().parity || baseline.folder().path().empty()) return nullptr;
    ReadContext& context = baseline.executor().context();
    try {
        return std::make_unique<parity::Store>(
            context, baseline.folder()[BaselineFolder::Part::parity], true);
    } catch (const Failure& failure) {
        const bool is_not_for_us = !parity::is_supported() || failure.code() == EACCES;
        context.notify()(is_not_for_us ? Severity::warning : Severity::error,
                         std::string("the parity is not checked: ") + failure.what());
        return nullptr;
    }
}

Verdict ParityCheck::verdict_on(const std::string& name, Status status,
                                std::optional<Entry> owner) const {
    const std::string path = name.empty() ? store_.folder() : join_path(store_.folder(), name);
    Verdict verdict{.status = status};
    (status == Status::missing ? verdict.before : verdict.after) =
        Entry{.path = check_.shown(path), .type = name.empty() ? FileType::dir : FileType::file};
    if (owner) verdict.parity_of = std::make_shared<const Entry>(std::move(*owner));
    return verdict;
}

std::shared_ptr<const Verdict> ParityCheck::judge_parity_of(const Entry& recorded,
                                                            const Entry& found) const {
    return gets_parity(recorded, header_.scope.rules) ? judge_record(recorded, found) : nullptr;
}

std::shared_ptr<const Verdict> ParityCheck::judge_record(const Entry& recorded,
                                                         const Entry& found) const {
    const parity::Label label = parity_label(recorded.checksums, header_.parity);
    auto record = store_.open(label, recorded.size.value_or(0));
    // An update reclaims what the generation that is being checked still had.
    if (record ? record->is_intact() : check_.baseline.is_in_flux()) return nullptr;
    return std::make_shared<const Verdict>(
        record ? verdict_on(store_.file_of(label), Status::corrupt, found)
               : verdict_on(label.name(), Status::missing, found));
}

void ParityCheck::diagnose(Verdict& verdict) const {
    if (!verdict.before || !verdict.after || !is_proven_damage(verdict) ||
        !gets_parity(*verdict.before, header_.scope.rules))
        return;
    auto record = store_.open(parity_label(verdict.before->checksums, header_.parity),
                              verdict.before->size.value_or(0));
    auto file = Resolver().open(verdict.after->location);
    if (!record || !file || file->status.type != FileType::file) return;
    SalvageReader reader(check_.baseline.executor().context(), std::move(*file));
    Damage damage = parity::assemble(*record, {&reader}, nullptr);
    // Damage that fits the checks cannot be found, unless it is only more bytes.
    damage.is_repairable &= !damage.ranges.empty() || verdict.after->size > verdict.before->size;
    verdict.damage = std::make_shared<const Damage>(std::move(damage));
}

std::vector<Verdict> ParityCheck::audit(const Entry* rebuilt) const {
    Baseline& baseline = check_.baseline;
    const std::string& location = baseline.folder().manifest();
    const Entry manifest{.path = std::string(base_name(location))};
    if (!store_.exists()) return {verdict_on("", Status::missing, manifest)};

    // Parity of other generations does no harm, but in the tree nothing may pass for it.
    const bool names_surplus = baseline.is_signature_checked() &&
                               is_within(store_.folder(), check_.root) &&
                               mark_needed_parity(baseline, store_);
    std::vector<Verdict> verdicts;
    for (const auto& [name, is_stray] : store_.problems(names_surplus)) {
        if (!is_stray) {
            verdicts.push_back(verdict_on(name, Status::corrupt, Entry{.path = "several files"}));
        } else if (names_surplus || !is_named_like_parity(name)) {
            verdicts.push_back(verdict_on(name, Status::added));
        }
    }
    const History history = baseline.history();
    for (const History::Link& link : history.links()) {
        if (!link.is_intact() || link.file.generation == 0) continue;
        Entry found = link.found;
        found.path = check_.shown(found.path);
        if (const auto verdict = judge_record(found, found)) verdicts.push_back(*verdict);
    }
    const parity::Store::OfManifest own =
        rebuilt != nullptr
            ? parity::Store::OfManifest{rebuilt->checksums[0].digest, rebuilt->size.value_or(0),
                                        header_.parity}
            : identify_manifest(baseline.executor().context(), location, header_.parity);
    auto record = store_.open(own);
    // A damaged manifest has another digest, and its parity is not to blame for that.
    if (record ? !record->is_intact() : baseline.scan([](const Entry&) {}))
        verdicts.push_back(
            verdict_on(own.name(), record ? Status::corrupt : Status::missing, manifest));
    for (const parity::Store::OfManifest& other : store_.manifests()) {
        if (names_surplus && other.name() != own.name() && !store_.is_parity(other))
            verdicts.push_back(verdict_on(other.name(), Status::added));
    }
    if (baseline.is_in_flux())
        std::erase_if(verdicts, [](const Verdict& verdict) {
            return is_named_like_parity(base_name(verdict.subject().path));
        });
    return verdicts;
}

}  // namespace fhash
