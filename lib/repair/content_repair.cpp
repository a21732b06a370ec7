#include "repair/content_repair.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "compare/mtimes.hpp"

namespace fhash {
namespace {

/// Under these names a copy may have a manifest of its own.
std::vector<std::string> manifest_names(const std::string& location, const std::string& root) {
    return {"manifest.json", std::string(base_name(location)),
            is_within(location, root) ? relative_path(location, root) : "manifest.json"};
}

}  // namespace

bool seems_edited(const Entry& recorded, const Entry& found) {
    return recorded.mtime && found.mtime && !is_same_moment(*recorded.mtime, *found.mtime);
}

ContentRepair::ContentRepair(Executor& executor, const RepairRequest& request,
                             const ManifestCheck& check, const KnownRot& rot,
                             std::string damaged_folder)
    : executor_(executor),
      request_(request),
      check_(check),
      rot_(rot),
      damaged_folder_(std::move(damaged_folder)),
      copies_(request.from, manifest_names(check.input.location(), check.root)) {}

void ContentRepair::find_sources(const std::deque<Verdict>& damaged) {
    for (const Verdict& verdict : damaged) {
        if (verdict.before) copies_.want(verdict.before->checksums);
    }
    copies_.search(executor_);
    check_.scan(executor_, [&](const Entry& entry) {
        copies_.consider(check_.root, entry);
        if (rot_.overrules(entry)) overruled_.insert(entry.path);
    });
    std::vector<std::string> off_limits = request_.from;
    off_limits.push_back(damaged_folder_);
    names_ = LinkedNames(executor_, check_, damaged, rot_, off_limits);
}

/// What stands against going by the scrub's memory for this file, or "".
std::string ContentRepair::objection_to_memory(const Entry& recorded, const Entry* found) const {
    const auto seen = rot_.files().find(recorded.path);
    if (seen == rot_.files().end()) return "";
    if (is_overruled(recorded) && request_.trust.key)
        return "the signed manifest has taken its rot for an edit, and the scrub's state is "
               "not signed; put a good copy in its place yourself";
    const bool is_other = found != nullptr && !found->checksums.empty() &&
                          found->checksums[0].digest != seen->second.rotten &&
                          (is_overruled(recorded) || seems_edited(recorded, *found));
    return is_other && !request_.restores.has(Status::modified)
               ? "has changed since the scrub found it corrupt; give 'update --accept' to "
                 "keep that, or '--restore modified'"
               : "";
}

/// Why it cannot be repaired, if it cannot.
std::string ContentRepair::shortfall_of(const FileRepair& job) const {
    const auto exists = [](const Location& copy) {
        return static_cast<bool>(Resolver().status(copy));
    };
    if (std::any_of(job.copies.begin(), job.copies.end(), exists))
        return "the copies" + std::string(job.parity ? " and its parity" : "") +
               " do not add up to the recorded content";
    return std::string(job.parity ? "too much is lost for its parity" : "it has no parity") +
           (request_.from.empty() ? "; --from names a copy" : ", and no copy has the file");
}

void ContentRepair::warn(const Location& place, const std::string& text) const {
    executor_.context().notify()(Severity::warning, place.path + ": " + text);
}

Damage ContentRepair::mend(const Verdict& verdict, Entry recorded, const parity::Store* parity) {
    const std::string& path = verdict.subject().path;
    const Entry* const found = verdict.after ? &*verdict.after : nullptr;
    const Location place = found != nullptr ? found->location : Location::below(check_.root, path);
    if (const std::string objection = objection_to_memory(recorded, found); !objection.empty()) {
        warn(place, objection);
        return {};
    }
    // Another name of it has had its turn.
    if (const auto done = outcomes_.find(place_key(place)); done != outcomes_.end())
        return done->second.first.match(recorded.checksums) ? done->second.second : Damage();
    // With the recorded mtime, the good content would look like rot of the recorded one.
    if (is_overruled(recorded)) recorded.mtime = Timestamp::now();

    const Changes& changes = verdict.changes;
    const bool undoes_changes = request_.restores.has(Status::modified);
    const bool is_rot = found != nullptr && !seems_edited(recorded, *found);
    const std::vector<Location> names =
        found != nullptr ? names_.of(*found, recorded.checksums, is_rot) : std::vector{place};
    FileRepair job{.recorded = recorded,
                   .names = names,
                   .found = found,
                   .undone = undoes_changes ? changes : Changes(),
                   .copies = copies_.places_of(recorded.checksums, {recorded.path, path}),
                   .keep_as = join_path(damaged_folder_, path)};
    std::erase_if(job.copies,
                  [&](const Location& copy) { return copy.path == join_path(check_.root, path); });
    if (parity != nullptr && recorded.size > 0U)
        job.parity = parity->open(parity_label(recorded.checksums, check_.header.parity),
                                  recorded.size.value_or(0));
    const std::string shortfall = shortfall_of(job);
    Damage damage = repair_file(executor_, std::move(job), request_.dry_run);
    for (const Location& name : names) outcomes_[place_key(name)] = {recorded.checksums, damage};

    if (!damage.is_repairable) {
        warn(place, "cannot be repaired: " + shortfall);
        return damage;
    }
    if (is_overruled(recorded) && !request_.dry_run)
        warn(place, "the manifest still records its rot; run 'fhash update'");
    if (!undoes_changes && (changes.mode || changes.uid || changes.gid || changes.xattrs))
        warn(place, "its mode, owner or attributes are still not the recorded ones");
    return damage;
}

}  // namespace fhash
