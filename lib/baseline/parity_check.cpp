#include "baseline/parity_check.hpp"

#include "base/path.hpp"
#include "parity/assemble.hpp"

namespace fhash {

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

std::unique_ptr<parity::Store> ParityCheck::open_store(ReadContext& context,
                                                       const ManifestCheck& check) {
    if (!check.header.parity || check.input.location().empty()) return nullptr;
    try {
        return std::make_unique<parity::Store>(
            context, beside_manifest(check.input.location(), parity_suffix), true);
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
        Entry{.path = is_within(path, check_.root) ? relative_path(path, check_.root) : path,
              .type = name.empty() ? FileType::dir : FileType::file};
    if (owner) verdict.parity_of = std::make_shared<const Entry>(std::move(*owner));
    return verdict;
}

std::shared_ptr<const Verdict> ParityCheck::judge_parity_of(const Entry& recorded,
                                                            const Entry& found) const {
    if (!gets_parity(recorded, check_.header.scope.rules)) return nullptr;
    const parity::Label label = parity_label(recorded.checksums, check_.header.parity);
    auto record = store_.open(label, recorded.size.value_or(0));
    if (record && record->is_intact()) return nullptr;
    return std::make_shared<const Verdict>(
        record ? verdict_on(store_.file_of(label), Status::corrupt, found)
               : verdict_on(label.name(), Status::missing, found));
}

void ParityCheck::diagnose(Verdict& verdict) const {
    if (!verdict.before || !verdict.after ||
        (verdict.status != Status::corrupt && !has_bad_sectors(verdict)) ||
        !gets_parity(*verdict.before, check_.header.scope.rules))
        return;
    auto record = store_.open(parity_label(verdict.before->checksums, check_.header.parity),
                              verdict.before->size.value_or(0));
    auto file = Resolver().open(verdict.after->location);
    if (!record || !file || file->status.type != FileType::file) return;
    SalvageReader reader(executor_.context(), std::move(*file));
    Damage damage = parity::assemble(*record, {&reader}, nullptr);
    // Damage that fits the checks cannot be found, unless it is only more bytes.
    damage.is_repairable &= !damage.ranges.empty() || verdict.after->size > verdict.before->size;
    verdict.damage = std::make_shared<const Damage>(std::move(damage));
}

std::vector<Verdict> ParityCheck::audit() const {
    const std::string location = check_.input.location();
    const Entry manifest{.path = std::string(base_name(location))};
    if (!store_.exists()) return {verdict_on("", Status::missing, manifest)};
    const bool is_whole = check_.scan(executor_, [&](const Entry& entry) {
        if (gets_parity(entry, check_.header.scope.rules))
            store_.mark_needed(parity_label(entry.checksums, check_.header.parity));
    });
    if (!is_whole) return {};  // there is no telling what is needed
    std::vector<Verdict> verdicts;
    for (const auto& [name, is_stray] : store_.problems())
        verdicts.push_back(is_stray
                               ? verdict_on(name, Status::added)
                               : verdict_on(name, Status::corrupt, Entry{.path = "several files"}));

    const parity::Store::OfManifest own =
        identify_manifest(executor_.context(), location, check_.header.parity);
    auto record = store_.open(own);
    if (!record || !record->is_intact())
        verdicts.push_back(
            verdict_on(own.name(), record ? Status::corrupt : Status::missing, manifest));
    for (const parity::Store::OfManifest& other : store_.manifests()) {
        if (other.name() != own.name()) verdicts.push_back(verdict_on(other.name(), Status::added));
    }
    return verdicts;
}

}  // namespace fhash
