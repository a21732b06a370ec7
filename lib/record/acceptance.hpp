// The ways of taking only some of what an update finds. Each is a predicate on the verdicts of the
// same scan.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include "baseline/tree_check.hpp"
#include "record/update_plan.hpp"

namespace fhash {

class Acceptance {
public:
    using ForEachVerdict = std::function<void(const VerdictSink&)>;

    virtual ~Acceptance() = default;

    /// Whether the file may be accepted, and so is read even if it seems unchanged. On any thread.
    virtual bool covers(std::string_view /*path*/) const { return true; }
    /// Unless it is known to have been as recorded at some time, and has no later ctime.
    virtual std::optional<Timestamp> intact_at(std::string_view /*path*/) const { return {}; }
    /// When the work began whose changes it accepts.
    virtual std::optional<Timestamp> since() const { return {}; }
    /// Whether the path's verdict is wanted even if it changes nothing. On any thread.
    virtual bool names(std::string_view /*path*/) const { return false; }
    /// After the scan. Returns how many things were to be accepted and will not be.
    virtual std::uint64_t survey(const ForEachVerdict& /*for_each*/) { return 0; }
    virtual Consent consent(const Verdict& verdict) const = 0;
};

/// Whether the rules leave it to a person. So they do a folder on the way to such a path, if others
/// can write in it.
inline bool is_manual(const Verdict& verdict, const TreeCheck& check) {
    const Entry& subject = verdict.subject();
    const Rules& rules = check.rule.by_path;
    if (rules.of(subject.path, subject.type).manual) return true;
    const uid_t owner = subject.uid.value_or(0);
    const bool is_open =
        (subject.mode.value_or(0) & (S_IWGRP | S_IWOTH)) != 0 || (owner != 0 && owner != geteuid());
    return verdict.after && subject.is_folder() && is_open && rules.leads_to_manual(subject.path);
}

/// No finding; but what is none is recorded, such as the growth of a log.
std::unique_ptr<Acceptance> accept_nothing(const TreeCheck& check);
/// These files and folders. `named` must outlive it.
std::unique_ptr<Acceptance> accept_named(NamedPaths& named, const TreeCheck& check);
/// Exactly the findings in `path`, which is output of `verify --json`.
std::unique_ptr<Acceptance> accept_reviewed(const std::string& path, const TreeCheck& check);
/// What a copy has put there and, unless the manifest is signed, any other new file.
std::unique_ptr<Acceptance> accept_copied(std::function<bool(std::string_view path)> is_copied,
                                          const TreeCheck& check);
/// What dpkg's database explains.
std::unique_ptr<Acceptance> accept_packages(const TreeCheck& check);
/// What has changed since the `verify --json` whose output is in `path`, and was no finding then.
std::unique_ptr<Acceptance> accept_since(const std::string& path, bool with_packages,
                                         const TreeCheck& check);

}  // namespace fhash
