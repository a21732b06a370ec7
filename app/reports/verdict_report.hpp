#pragma once

#include "app/reports/next_step.hpp"
#include "app/terminal/console.hpp"
#include "compare/tally.hpp"
#include "text/json_object.hpp"

namespace fhash::app {

/// A command that gives verdicts: verify, update or diff. It prints them as lines for people or as
/// JSON Lines, whose last object tells how the run ended, however it did.
class VerdictCommand : public Command {
public:
    void conclude(Exit result, Console& console) override;

protected:
    /// Call once.
    Tally& start_tally(Console& console);
    Option details_option();
    /// By status, without those that are ignored.
    std::array<std::uint64_t, status_names.size()> findings() const;
    /// For the most urgent finding so far, if it is at least `least`.
    NextStep next_step(Finding least = Finding::change) const;
    /// Adds to the last object.
    virtual void add_results(JsonObject& /*last*/) const {}

    bool json = false;
    /// Changes that are not refused were recorded, and are logged as notes, not warnings.
    bool accepts_changes = false;
    /// Only what is refused or damaged calls for a next step, also in a dry run.
    bool is_update = false;
    /// A change that was accepted silently is printed all the same if it grants privileges.
    bool names_privileges = false;
    bool repairs = false;
    Tally::Options tally_options;

    // What the last object says of the run.
    std::string manifest;
    std::optional<std::uint64_t> generation;
    std::vector<std::string> roots;
    /// While one of several roots is being checked, verdicts name it.
    std::string current_root;
    /// What the verdicts are now about, unless that is a list.
    std::optional<CheckedTree> current_tree;

private:
    void print(const Verdict& verdict, Console& console);
    bool is_in_new_folder(const Verdict& verdict, const Console& console);
    std::string format(const Verdict& verdict, const Console& console) const;

    struct MostUrgent {
        Finding finding = Finding::none;
        std::string path;
        std::optional<CheckedTree> tree;
    };

    MostUrgent most_urgent_;
    bool details_ = false;
    std::string new_folder_;
    Timestamp start_ = Timestamp::now();
    std::optional<Tally> tally_;
};

/// The counts of all that is not ok, the worst first: "1 corrupt, 3 added (2 files, 1 folder)".
Summary count_findings(const CountsByStatus& counts, const Tally& tally,
                       std::string_view repaired = "repaired");
/// Adds "41 ok" to findings, or else "38 files, 3 folders checked".
Summary with_ok_count(Summary findings, const Counts& ok);
/// " (only a, b)" for --only, or "".
std::string describe_only(const std::vector<std::string>& only);
Exit exit_for(const Tally& tally);

Option ignore_option(StatusSet& target);

}  // namespace fhash::app
