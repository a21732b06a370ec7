#include "compare/trace_keys.hpp"
#include "entry/content.hpp"
#include "pipeline/read_now.hpp"
#include "record/acceptance.hpp"
#include "record/findings_file.hpp"

namespace fhash {
namespace {

/// One finding, and whether each of its ends is still as it was when it was reviewed.
struct Reviewed {
    std::optional<EntrySpool::Handle> before;
    std::optional<EntrySpool::Handle> after;
    bool old_end_holds = false;
    bool new_end_holds = false;
    bool is_recorded_already = false;

    bool holds() const { return (!before || old_end_holds) && (!after || new_end_holds); }
};

class ReviewedFindings final : public Acceptance {
public:
    ReviewedFindings(const std::string& path, const TreeCheck& check)
        : check_(check), algorithms_(check.baseline.header().algorithms) {
        read_findings(
            path, algorithms_,
            {.finding = [&](const Pair& pair) { add(pair); },
             .unreadable =
                 [&](const JsonFields& line) {
                     check.baseline.notify()(
                         Severity::note,
                         line.name("path") + ": was unreadable, so there is nothing to accept");
                 }});
        std::sort(by_path_.begin(), by_path_.end());
    }

    bool covers(std::string_view path) const override {
        return traces::find(by_path_, text_key(path)).has_value();
    }
    bool names(std::string_view path) const override { return covers(path); }

    std::uint64_t survey(const ForEachVerdict& for_each) override {
        for_each([&](const Verdict& verdict) {
            any_at(verdict.subject(), [&](std::uint32_t index) {
                compare(findings_[index], verdict);
                return false;
            });
        });
        std::uint64_t stale = 0;
        for (const Reviewed& finding : findings_) {
            if (finding.holds() || finding.is_recorded_already) continue;
            ++stale;
            check_.baseline.notify()(
                Severity::warning,
                Pair{entry(finding.before), entry(finding.after)}.subject().path +
                    ": is no longer as it was reviewed, so it was not accepted");
        }
        return stale;
    }

    Consent consent(const Verdict& verdict) const override {
        const Entry& subject = verdict.subject();
        if (!covers(subject.path)) return Consent::unasked;
        const auto is_reviewed = [&](std::optional<EntrySpool::Handle> Reviewed::*end) {
            return any_at(subject, [&](std::uint32_t index) {
                const auto reviewed = entry(findings_[index].*end);
                return findings_[index].holds() && reviewed && reviewed->path == subject.path;
            });
        };
        const bool is_taken =
            (!verdict.after || (verdict.after->error.empty() && is_reviewed(&Reviewed::after))) &&
            (!verdict.before || verdict.borrows_record || is_reviewed(&Reviewed::before));
        return is_taken ? Consent::file_named : Consent::refused;
    }

private:
    std::optional<Entry> entry(std::optional<EntrySpool::Handle> handle) const {
        return handle ? std::optional(entries_.get(*handle)) : std::nullopt;
    }

    bool any_at(const Entry& subject, const std::function<bool(std::uint32_t)>& fits) const {
        return traces::find_if(by_path_, text_key(subject.path), fits).has_value();
    }

    void add(const Pair& pair) {
        const auto index = static_cast<std::uint32_t>(findings_.size());
        // A deletion is recorded already unless its record turns up.
        Reviewed& finding = findings_.emplace_back(Reviewed{.is_recorded_already = !pair.after});
        if (pair.before) finding.before = entries_.add(*pair.before);
        if (pair.after) finding.after = entries_.add(*pair.after);
        if (pair.before && pair.has_moved())
            by_path_.emplace_back(text_key(pair.before->path), index);
        by_path_.emplace_back(text_key(pair.subject().path), index);
    }

    bool is_as_reviewed(const Entry& reviewed, const Entry& now) const {
        Pair pair{reviewed, now};
        pair.before->corrupt = pair.after->corrupt = false;
        if (now.grows && !same_content(reviewed, now))
            pair.has_only_grown =
                read_now(
                    check_.baseline.executor().context(),
                    {.location = now.location, .algorithms = algorithms_, .prefix = reviewed.size})
                    .checksums.match(reviewed.checksums);
        return judge(std::move(pair),
                     {.xattrs = check_.rule.xattrs, .by_path = check_.rule.by_path})
                   .status == Status::ok;
    }

    void compare(Reviewed& finding, const Verdict& verdict) const {
        const Entry* const record = verdict.own_record();
        const auto before = entry(finding.before);
        const auto after = entry(finding.after);
        const bool has_new = after && after->path == verdict.subject().path;
        if (before && record != nullptr && before->path == record->path) {
            if (!after) finding.is_recorded_already = false;
            finding.old_end_holds |=
                (has_new || !verdict.after) && is_as_reviewed(*before, *record);
        }
        if (before && has_new && verdict.before && verdict.borrows_record)
            finding.old_end_holds |= is_as_reviewed(*before, *verdict.before);
        if (!has_new || !verdict.after || !is_as_reviewed(*after, *verdict.after)) return;
        finding.is_recorded_already = verdict.status == Status::ok;
        finding.new_end_holds = before || record == nullptr;
    }

    const TreeCheck& check_;
    AlgorithmList algorithms_;
    EntrySpool entries_;
    std::deque<Reviewed> findings_;
    traces::Keyed by_path_;
};

}  // namespace

std::unique_ptr<Acceptance> accept_reviewed(const std::string& path, const TreeCheck& check) {
    return std::make_unique<ReviewedFindings>(path, check);
}

}  // namespace fhash
