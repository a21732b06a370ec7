#pragma once

#include "app/terminal/console.hpp"
#include "compare/tally.hpp"
#include "text/json_object.hpp"

namespace fhash::app {

/// Prints verdicts, as lines for people or as JSON Lines: for verify, update and diff.
class VerdictReport {
public:
    VerdictReport(Console& console, bool json) : console_(console), json_(json) {}

    VerdictSink sink();

    /// With --json, prints the last line: the counts, then whatever `add_more` adds to them.
    void finish(const Tally& tally, const std::function<void(JsonObject&)>& add_more = {});

private:
    void print_json(const Verdict& verdict);
    void print_line(const Verdict& verdict);

    Console& console_;
    bool json_;
};

/// "41 ok, 1 moved".
std::string describe_counts(const Tally& tally);
Exit exit_for(const Tally& tally);

Option ignore_option(StatusSet& target);

}  // namespace fhash::app
