#include "repair/content_repair.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "baseline/parity_check.hpp"
#include "entry/content.hpp"

namespace fhash::repair {

ContentRepair::ContentRepair(const RepairRequest& request, const TreeCheck& check, Copies& copies,
                             DamagedFolder& damaged_folder, const parity::Store* parity)
    : request_(request),
      check_(check),
      copies_(copies),
      damaged_folder_(damaged_folder),
      parity_(parity),
      off_limits_(copies.roots()) {
    off_limits_.push_back(damaged_folder.path());
    for (const Copies::Manifest& copy : copies.manifests()) {
        if (!copy.root.empty()) continue;
        // A spare of our own manifest names no other tree.
        std::string root = Baseline(check.baseline.executor(), copy.path).root();
        if (root != check.root) off_limits_.push_back(std::move(root));
    }
}

void ContentRepair::find_sources(const VerdictSpool& damaged, EntrySource& records) {
    damaged.for_each([&](const Verdict& verdict) {
        if (verdict.before) copies_.want(*verdict.before, verdict.subject().path);
    });
    copies_.search_records(check_);
    names_ = LinkedNames(check_, records, damaged, off_limits_);
    if (request_.restores.has(Status::missing) && !request_.dry_run)
        links_.emplace(records, copies_);
}

/// Why it cannot be repaired, if it cannot.
std::string ContentRepair::shortfall_of(const FileRepair& job) const {
    const auto exists = [](const Location& copy) {
        return static_cast<bool>(Resolver().status(copy));
    };
    if (std::any_of(job.copies.begin(), job.copies.end(), exists))
        return "the copies" + std::string(job.parity ? " and its parity" : "") +
               " cannot rebuild the recorded content";
    return std::string(job.parity ? "it has more damage than its parity can repair"
                                  : "it has no parity") +
           (request_.from.empty() ? "; give --from a copy of the tree"
                                  : ", and no copy has the file");
}

void ContentRepair::warn(const Location& place, const std::string& text) const {
    check_.baseline.notify()(Severity::warning, place.path + ": " + text);
}

FileRepair ContentRepair::job_for(const Verdict& verdict, const Entry& recorded,
                                  const std::vector<Location>& names) {
    const std::string& path = verdict.subject().path;
    FileRepair job{
        .recorded = recorded,
        .names = names,
        .found = verdict.after ? &*verdict.after : nullptr,
        .undone = request_.restores.has(Status::modified) ? verdict.changes : Changes(),
        .copies = copies_.places_of(recorded.checksums, check_.root, {recorded.path, path})};
    std::erase_if(job.copies,
                  [&](const Location& copy) { return copy.path == join_path(check_.root, path); });
    if (parity_ != nullptr && recorded.size > 0U)
        job.parity =
            parity_->open(parity_label(recorded.checksums, check_.baseline.header().parity),
                          recorded.size.value_or(0));
    // It may be what another file is to hold, as when two have swapped their names.
    job.on_kept = [this, &verdict](const std::string& kept) {
        if (copies_.is_wanted(verdict.subject().checksums))
            copies_.add_whole(verdict.subject().checksums, {kept});
    };
    return job;
}

Damage ContentRepair::rebuild(const Verdict& verdict, const Entry& recorded,
                              const std::vector<Location>& names) {
    Executor& executor = check_.baseline.executor();
    if (!verdict.after && links_ && links_->restore(recorded, check_.root, executor.context()))
        return {.is_repairable = true};
    const auto attempt = [&] {
        return damaged_folder_.repair(executor, job_for(verdict, recorded, names),
                                      verdict.subject().path, request_.dry_run);
    };
    Damage damage = attempt();
    if (!damage.is_repairable && !copies_.has_whole(recorded.checksums)) {
        copies_.search_files(check_, damaged_folder_.path());
        if (copies_.has_whole(recorded.checksums)) damage = attempt();
    }
    // A dry run has not written the mended duplicate that the real one will copy.
    damage.is_repairable |= request_.dry_run && mended_.contains(content_key(recorded));
    if (damage.is_repairable && request_.dry_run) {
        mended_.insert(content_key(recorded));
    } else if (damage.is_repairable) {
        copies_.add_whole(recorded.checksums, names.front());
    }
    return damage;
}

std::uint64_t ContentRepair::content_key(const Entry& recorded) const {
    return content_key_of(recorded, check_.baseline.header().algorithms[0]);
}

Damage ContentRepair::mend(const Verdict& verdict, const Entry& recorded) {
    const Entry* const found = verdict.after ? &*verdict.after : nullptr;
    const Location place =
        found != nullptr ? found->location : Location::below(check_.root, recorded.path);
    const std::string key = place_key(place);
    // Another name of it has had its turn.
    if (const auto done = outcomes_.find(text_key(key)); done != outcomes_.end()) {
        const Entry wanted = wanted_.get(done->second.wanted);
        return wanted.path == key && wanted.checksums.match(recorded.checksums)
                   ? done->second.damage
                   : Damage();
    }

    const std::vector<Location> names =
        found != nullptr ? names_.of(*found, recorded.checksums, is_proven_damage(verdict))
                         : std::vector{place};
    Damage damage = rebuild(verdict, recorded, names);
    for (const Location& name : names) {
        const Entry wanted{.path = place_key(name), .checksums = recorded.checksums};
        outcomes_[text_key(wanted.path)] = {wanted_.add(wanted), damage};
    }

    const Changes& changes = verdict.changes;
    if (!damage.is_repairable) {
        warn(place, "cannot be repaired: " + shortfall_of(job_for(verdict, recorded, names)));
    } else if (!request_.restores.has(Status::modified) &&
               (changes.mode || changes.uid || changes.gid || changes.xattrs)) {
        warn(place, "its mode, owner or attributes are still not the recorded ones");
    }
    return damage;
}

}  // namespace fhash::repair
