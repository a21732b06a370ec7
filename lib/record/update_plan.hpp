#pragma once

#include <functional>

#include "compare/judge.hpp"

namespace fhash {

/// What the user has said of one path.
enum class Consent : std::uint8_t {
    /// The run is about other paths. The record stays, and nothing is reported.
    unasked,
    refused,
    /// An edit is recorded; what is held or corrupt is not.
    usual,
    /// Also what is held.
    folder_named,
    /// It is recorded as it is.
    file_named,
};

struct Decision {
    /// What the next manifest has at the subject's path.
    std::optional<Entry> entry;
    /// What the update did.
    Verdict report;
    /// In place of `entry`: the records at both ends of the verdict stay.
    bool keeps_record = false;
    /// By Consent::file_named.
    bool accepted = false;
    bool is_reported = true;
};

using DecisionSink = std::function<void(Decision)>;

/// What becomes of each verdict, whatever command records. It touches nothing, so a dry run is the
/// same code.
class UpdatePlan {
public:
    struct Options {
        Rule rule;
        /// Edits and deletions are refused.
        bool add_only = false;
        /// It is asked about one path at a time. Without it, all is Consent::usual.
        std::function<Consent(const Verdict&)> consent;
    };

    explicit UpdatePlan(Options options) : options_(std::move(options)) {}

    /// Call for every verdict that changes_record(), before the first decide().
    void survey(const Verdict& verdict);
    /// One decision, or two for a move whose ends the user has answered differently.
    void decide(Verdict verdict, const DecisionSink& take) const;
    Decision decide(Verdict verdict, Consent consent) const;
    /// Gives a move as two verdicts, each about one path, and any other as it is.
    void for_each_end(Verdict verdict, const VerdictSink& take) const;

    /// Whether the next manifest would differ, though the verdict may be ok.
    static bool changes_record(const Verdict& verdict);

private:
    Decision decide_missing(Verdict verdict) const;

    Options options_;
    std::string closed_folder_;  // a new one that cannot be read
};

}  // namespace fhash
