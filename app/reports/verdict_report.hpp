#pragma once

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
    /// Adds to the last object.
    virtual void add_results(JsonObject& /*last*/) const {}

    bool json = false;
    /// What is not refused has been recorded, and is no alarm in the system log.
    bool accepts_changes = false;
    /// A change that is no news is printed all the same if it gives rights.
    bool names_privileges = false;
    bool repairs = false;
    Tally::Options tally_options;

    // What the last object says of the run.
    std::string manifest;
    std::optional<std::uint64_t> generation;
    std::vector<std::string> roots;
    /// While one of several roots is being checked, verdicts name it.
    std::string current_root;

private:
    void print(const Verdict& verdict, Console& console);
    bool is_in_new_folder(const Verdict& verdict, const Console& console);
    std::string format(const Verdict& verdict, const Console& console) const;

    bool details_ = false;
    std::string new_folder_;
    Timestamp start_ = Timestamp::now();
    std::optional<Tally> tally_;
};

/// "41 ok (38 files, 3 folders), 1 moved". For an update, what is ok is "unchanged".
std::string describe_counts(const CountsByStatus& counts, const Tally& tally,
                            bool is_update = false);
Exit exit_for(const Tally& tally);

Option ignore_option(StatusSet& target);

}  // namespace fhash::app
