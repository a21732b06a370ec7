// What repair does about one finding. Only proof of damage, or the user's word, replaces a file.
#pragma once

#include "base/notice.hpp"
#include "compare/verdict.hpp"

namespace fhash::repair {

/// What is known of a finding beside its verdict.
struct Circumstances {
    StatusSet restores;
    /// The verdict is against an earlier generation, and the latest has other content there.
    bool is_superseded = false;
    /// --only names this very file.
    bool is_named = false;
    /// The damage record had the file's content as rot of that record before this run.
    bool is_known_rot = false;
    /// What was recorded is itself known to be this file's rot.
    bool record_is_rot = false;
    /// The file lies in a copy, or among the damaged versions.
    bool is_off_limits = false;
};

enum class Action : std::uint8_t {
    /// It is no damage.
    skip,
    mend,
    /// It is reported, and the run is no success.
    leave,
};

struct Decision {
    Action action = Action::skip;
    /// For the user, if the verdict does not say it all.
    std::string_view reason;
    Severity severity = Severity::warning;
};

Decision decide(const Verdict& verdict, const Circumstances& circumstances);

}  // namespace fhash::repair
