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
                             const TreeCheck& check, std::string damaged_folder)
    : executor_(executor),
      request_(request),
      check_(check),
      damaged_folder_(std::move(damaged_folder)),
      copies_(request.from, manifest_names(check.baseline.folder().manifest(), check.root)) {}

void ContentRepair::find_sources(const std::deque<Verdict>& damaged) {
    for (const Verdict& verdict : damaged) {
        if (verdict.before) copies_.want(verdict.before->checksums);
    }
    copies_.search(executor_);
    check_.baseline.scan([&](const Entry& entry) { copies_.consider(check_.root, entry); });
    std::vector<std::string> off_limits = request_.from;
    off_limits.push_back(damaged_folder_);
    names_ = LinkedNames(check_, damaged, off_limits);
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

Damage ContentRepair::mend(const Verdict& verdict, const Entry& recorded,
                           const parity::Store* parity) {
    const std::string& path = verdict.subject().path;
    const Entry* const found = verdict.after ? &*verdict.after : nullptr;
    const Location place = found != nullptr ? found->location : Location::below(check_.root, path);
    // Another name of it has had its turn.
    if (const auto done = outcomes_.find(place_key(place)); done != outcomes_.end())
        return done->second.first.match(recorded.checksums) ? done->second.second : Damage();

    const Changes& changes = verdict.changes;
    const bool undoes_changes = request_.restores.has(Status::modified);
    const bool is_rot =
        verdict.status == Status::corrupt || (found != nullptr && !seems_edited(recorded, *found));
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
        job.parity = parity->open(parity_label(recorded.checksums, check_.baseline.header().parity),
                                  recorded.size.value_or(0));
    const std::string shortfall = shortfall_of(job);
    Damage damage = repair_file(executor_, std::move(job), request_.dry_run);
    for (const Location& name : names) outcomes_[place_key(name)] = {recorded.checksums, damage};

    if (!damage.is_repairable) {
        warn(place, "cannot be repaired: " + shortfall);
        return damage;
    }
    if (!undoes_changes && (changes.mode || changes.uid || changes.gid || changes.xattrs))
        warn(place, "its mode, owner or attributes are still not the recorded ones");
    return damage;
}

}  // namespace fhash
