// Updates that take only some of what they find.
#pragma once

#include "baseline/manifest_check.hpp"
#include "compare/update_plan.hpp"
#include "record/update.hpp"

namespace fhash {

class Acceptance {
public:
    virtual ~Acceptance() = default;

    /// Before the scan. The options are those of a plain update.
    virtual void prepare(Comparison::Options& options) = 0;
    /// After it, and before the first choose().
    virtual void survey(const MoveTracer& /*verdicts*/, const std::optional<Verdict>& /*top*/) {}
    /// For UpdatePlan::Options.
    virtual std::optional<UpdatePlan::Decision> choose(const Verdict& verdict) const = 0;
    /// For MountGuard::concerns.
    virtual bool guards(const std::string& /*folder*/, bool /*is_operand*/) const { return true; }
    virtual void add_other_findings(const VerdictSink& /*add*/) const {}
    /// Once for each decision that has been carried out. False keeps it out of the report.
    virtual bool note(const UpdatePlan::Decision& /*decision*/) { return true; }
    /// Says what is left to say. Returns how many differences are left that no verdict has named.
    virtual std::uint64_t finish() { return 0; }

    /// It reads every file, so the manifest is as fresh as a new one.
    virtual bool scans_everything() const { return false; }
};

// Each may narrow or widen `check`, which must outlive it.

/// These files and folders, as they are.
std::unique_ptr<Acceptance> accept_named(const std::vector<std::string>& names,
                                         ManifestCheck& check, Executor& executor);
/// Exactly the findings in `path`, which is output of `verify --json`.
std::unique_ptr<Acceptance> accept_reviewed(const std::string& path, ManifestCheck& check,
                                            Executor& executor);
/// What dpkg's database explains.
std::unique_ptr<Acceptance> accept_packages(ManifestCheck& check, Executor& executor);
/// What comes into the scope, or goes out of it.
std::unique_ptr<Acceptance> accept_new_scope(const ScopeChange& change, ManifestCheck& check,
                                             const Notify& notify);

}  // namespace fhash
