#include <fcntl.h>
#include <fmt/core.h>

#include <set>
#include <unordered_set>

#include "base/path.hpp"
#include "debian/package_changes.hpp"
#include "entry/content.hpp"
#include "fs/status.hpp"
#include "record/acceptance.hpp"
#include "record/findings_file.hpp"

namespace fhash {
namespace {

bool gains_privilege(const Verdict& verdict) {
    const Entry* const record = verdict.own_record();
    if (!verdict.after || !verdict.after->is_privileged()) return false;
    if (record == nullptr || !record->is_privileged()) return true;
    const Entry& now = *verdict.after;
    const std::string* const had = record->xattr(capability_xattr);
    const std::string* const has = now.xattr(capability_xattr);
    return (now.mode.value_or(0) & ~record->mode.value_or(0)) != 0 || now.uid != record->uid ||
           now.gid != record->gid || (has != nullptr && (had == nullptr || *had != *has));
}

class SinceAcceptance final : public Acceptance {
public:
    SinceAcceptance(const std::string& path, bool with_packages, const TreeCheck& check)
        : check_(check), algorithms_(check.baseline.header().algorithms) {
        if (with_packages) packages_.emplace(check.root, check.scope);
        if (const auto report = status_of(path)) reported_ = report->ctime;
        read_findings(path, algorithms_,
                      {.finding = [&](const Pair& pair) { remember(pair); },
                       .unreadable =
                           [&](const JsonFields& line) {
                               remember(line.name("path"));
                               look_for(line.name("path"), {FileType::file, FileType::dir});
                               unreadable_.insert(text_key(line.name("path")));
                           },
                       .summary = [&](const JsonFields& last,
                                      bool has_all) { take_summary(path, last, has_all); }});
        if (!start_)
            throw Failure(path + ": lacks the last line of 'fhash verify --json', so findings " +
                          "may be missing from it");
    }

    std::optional<Timestamp> since() const override { return start_; }
    std::optional<Timestamp> intact_at(std::string_view path) const override {
        return was_finding(path) ? std::nullopt : start_;
    }

    std::uint64_t survey(const ForEachVerdict& for_each) override {
        if (packages_) packages_->survey(check_.baseline.executor(), for_each);
        if (lost_types_.empty()) return 0;
        for_each([&](const Verdict& verdict) {
            if (verdict.after || was_finding(verdict.subject().path)) return;
            const std::uint64_t state = state_key(verdict.subject());
            if (!states_.contains(state)) sound_and_gone_.insert(state);
        });
        return 0;
    }

    Consent consent(const Verdict& verdict) const override {
        const Entry& subject = verdict.subject();
        if (was_finding(subject.path) || is_manual(verdict, check_) ||
            (verdict.after && is_device(subject)) || (packages_ && packages_->contradicts(verdict)))
            return Consent::refused;
        // A package's own digest proves that a change is no rot.
        if (packages_ && (packages_->vouches_for_content(verdict) || packages_->explains(verdict)))
            return Consent::file_named;
        const bool needs_package =
            gains_privilege(verdict) ||
            (packages_ && subject.is_privileged() && verdict.changes.content);
        // What would be held was sound a moment ago, and is taken. Rot is not.
        return may_be_renamed_finding(verdict) || needs_package ? Consent::refused
                                                                : Consent::folder_named;
    }

private:
    std::uint64_t content_key(const Entry& entry) const {
        return entry.size == 0U ? 0 : content_key_of(entry, algorithms_[0]);
    }

    std::uint64_t state_key(const Entry& entry) const {
        return text_key(fmt::format("{} {} {} {} {}", static_cast<int>(entry.type),
                                    content_key(entry), entry.mode.value_or(0),
                                    entry.uid.value_or(0), entry.gid.value_or(0)));
    }

    /// Whether the file that is at `path` now was anywhere when the report was written. Nothing if
    /// that cannot be told.
    std::optional<bool> predates_report(const std::string& path) const {
        const std::string place = join_path(check_.root, path);
        const auto status = status_at(AT_FDCWD, place.c_str(), false);
        if (!status) return false;
        if (!reported_) return std::nullopt;
        if (const auto birth = birth_time_at(AT_FDCWD, place.c_str())) return *birth < *reported_;
        return status->ctime < *reported_ ? std::optional(true) : std::nullopt;
    }

    void look_for(const std::string& finding, std::initializer_list<FileType> types) {
        if (predates_report(finding) != true) lost_types_.insert(types);
    }

    /// As an edit in place leaves it: with the recorded rights, and old enough to have been written
    /// at the recorded time.
    bool is_the_recorded_file(const Verdict& verdict) const {
        const Entry* const record = verdict.own_record();
        if (record == nullptr || !record->mtime || verdict.changes.type) return false;
        const Entry& found = verdict.subject();
        const auto birth = birth_time_at(AT_FDCWD, join_path(check_.root, found.path).c_str());
        return birth && *birth <= *record->mtime &&
               std::tie(found.mode, found.uid, found.gid) ==
                   std::tie(record->mode, record->uid, record->gid);
    }

    /// Its content gives it away or, if that is empty or has been edited, its age.
    bool may_be_renamed_finding(const Verdict& verdict) const {
        if (!verdict.after) return false;
        const Entry& found = *verdict.after;
        if (contents_.contains(content_key(found))) return true;
        return lost_types_.contains(found.type) && !sound_and_gone_.contains(state_key(found)) &&
               predates_report(found.path) != false && !is_the_recorded_file(verdict);
    }

    void remember(const std::string& path) {
        paths_.insert(text_key(path));
        if (packages_ && is_within(path, DpkgDatabase::folder)) packages_->distrust(path);
    }

    void remember(const Pair& pair) {
        if (pair.before) remember(pair.before->path);
        if (!pair.after) return;
        remember(pair.after->path);
        look_for(pair.after->path, {pair.after->type});
        states_.insert(state_key(*pair.after));
        if (const std::uint64_t key = content_key(*pair.after); key != 0) contents_.insert(key);
    }

    bool was_finding(std::string_view path) const {
        if (paths_.contains(text_key(path))) return true;
        for (; !unreadable_.empty() && path != "."; path = parent_path(path)) {
            if (unreadable_.contains(text_key(parent_path(path)))) return true;
        }
        return false;
    }

    void take_summary(const std::string& path, const JsonFields& last, bool has_all) {
        if (start_) throw Failure(path + ": holds more than one run of 'fhash verify --json'");
        if (!last.flag("whole"))
            throw Failure(path + ": is not from a whole and finished 'fhash verify --json'; " +
                          (last.has("error") ? "that ended with: " + last.text("error")
                                             : "leave out options such as --only and --ignore"));
        if (!has_all)
            throw Failure(path + ": has lost findings that its last line counts; a reviewed " +
                          "report is for --accept-from");
        const JsonFields run = last.object("run");
        if (run.name("root") != check_.root)
            throw Failure(path + ": is from a check of " + run.name("root") + ", not of " +
                          check_.root);
        const std::string manifest = manifest_meant_by(run.name("manifest"));
        if (!status_of(manifest) || BaselineFolder(manifest).shared().manifest() !=
                                        check_.baseline.folder().shared().manifest())
            throw Failure(path + ": is from a check against " + manifest + ", which here is not " +
                          check_.baseline.name());
        start_ = run.time("start");
        if (!leads_here(run.number("generation"), *start_))
            throw Failure(path + ": is of generation " + std::to_string(run.number("generation")) +
                          ", but " + check_.baseline.name() + " is generation " +
                          std::to_string(check_.baseline.header().generation));
    }

    /// A report serves once. But the work may have had brackets of its own, as the apt hook's.
    bool leads_here(std::uint64_t generation, Timestamp start) const {
        const Baseline& baseline = check_.baseline;
        if (generation < baseline.header().generation)
            baseline.history().read(
                {.after_generation = generation,
                 .take_provenance =
                     [&](const Provenance& step) { generation += step.since > start ? 1 : 0; }},
                say_nothing, [](const HistoryRecord&) {});
        return generation == baseline.header().generation;
    }

    const TreeCheck& check_;
    AlgorithmList algorithms_;
    std::optional<PackageChanges> packages_;
    std::optional<Timestamp> start_;
    std::optional<Timestamp> reported_;
    std::set<FileType> lost_types_;  // of the earlier findings that have left their paths
    std::unordered_set<std::uint64_t> sound_and_gone_;  // which may have moved
    // Of the earlier findings. A collision of keys only refuses.
    std::unordered_set<std::uint64_t> paths_;
    std::unordered_set<std::uint64_t> unreadable_;
    std::unordered_set<std::uint64_t> contents_;
    std::unordered_set<std::uint64_t> states_;
};

}  // namespace

std::unique_ptr<Acceptance> accept_since(const std::string& path, bool with_packages,
                                         const TreeCheck& check) {
    return std::make_unique<SinceAcceptance>(path, with_packages, check);
}

}  // namespace fhash
