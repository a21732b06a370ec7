#pragma once

#include "baseline/tree_check.hpp"
#include "record/update_plan.hpp"
#include "walk/coverage.hpp"

namespace fhash {

struct ScopeRequest {
    std::optional<Rules> rules;
    std::vector<std::string> excludes;
    std::vector<std::string> excluded_paths;
    std::vector<std::string> added;

    bool empty() const {
        return !rules && excludes.empty() && excluded_paths.empty() && added.empty();
    }
};

/// For a record that is to go out of scope. Without its digest, a damaged file could neither be
/// found again nor repaired.
void expect_undamaged(Baseline& baseline, const Entry& record);

/// An update that records what comes into the scope, drops what goes out, and accepts nothing else.
class ScopeChange {
public:
    /// Gives `check` the new scope. Its rule stays the old one, so what is ok may be taken as it
    /// is.
    ScopeChange(const ScopeRequest& request, TreeCheck& check);

    /// For a verdict about one path. Throws rather than drop the digest of a damaged file.
    Decision decide(Verdict verdict, const UpdatePlan& plan) const;
    /// Once for each decision.
    void count(const Decision& decision);
    void report() const;

private:
    bool goes_out(const Verdict& verdict) const;
    bool comes_in(const Entry& found) const;

    const TreeCheck& check_;
    Coverage old_;
    std::optional<Coverage> new_;
    std::vector<std::string> newly_entered_;  // mounts at which -x had stopped
    Rule new_rule_;
    std::uint64_t dropped_ = 0;
    std::uint64_t left_ = 0;
};

}  // namespace fhash
