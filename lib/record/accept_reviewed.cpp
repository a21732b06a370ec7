#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "compare/judge.hpp"
#include "manifest/entry_json.hpp"
#include "pipeline/read_now.hpp"
#include "record/acceptance.hpp"

namespace fhash {
namespace {

/// One finding, and whether each of its ends is still as it was when it was reviewed.
struct Reviewed : Pair {
    std::atomic<bool> old_end_holds{false};
    std::atomic<bool> new_end_holds{false};
    std::atomic<bool> is_recorded_already{false};

    bool holds() const { return (!before || old_end_holds) && (!after || new_end_holds); }
};

class ReviewedFindings final : public Acceptance {
public:
    ReviewedFindings(const std::string& path, ManifestCheck& check, Executor& executor)
        : check_(check), context_(executor.context()) {
        read(path);
        check.selection = {.paths = {std::vector<std::string>()}, .recursive = false};
        for (const auto& [name, finding] : by_path_) check.selection.paths->push_back(name);
    }

    void prepare(Comparison::Options& options) override {
        options.recall = nullptr;
        options.observe = [this](const Verdict& verdict) { observe(verdict); };
    }

    void survey(const MoveTracer& /*verdicts*/, const std::optional<Verdict>& top) override {
        if (const auto& recorded = check_.header.top)
            observe(top.value_or(Verdict{{recorded, recorded}}));
    }

    std::optional<UpdatePlan::Decision> choose(const Verdict& verdict) const override {
        const bool is_readable = !verdict.after || verdict.after->error.empty();
        const bool is_reviewed =
            (!verdict.before || has_finding(&Pair::before, verdict.before->path)) &&
            (!verdict.after || has_finding(&Pair::after, verdict.after->path));
        if (is_readable && is_reviewed) return UpdatePlan::accept(verdict);
        if (verdict.status == Status::ok) return std::nullopt;
        return UpdatePlan::refuse(verdict);
    }

    bool guards(const std::string& folder, bool is_operand) const override {
        return !is_operand && check_.selection.covers(folder);
    }

    std::uint64_t finish() override {
        std::uint64_t stale = 0;
        for (const Reviewed& finding : findings_) {
            if (finding.holds() || finding.is_recorded_already) continue;
            ++stale;
            context_.notify()(Severity::warning,
                              finding.subject().path +
                                  ": is no longer as it was reviewed, so it was not accepted");
        }
        return stale;
    }

private:
    void read(const std::string& path) {
        Input input(path);
        JsonStream stream(input);
        while (!stream.at_end()) {
            if (!stream.is_at('{'))
                stream.fail("expected the objects that 'fhash verify --json' or 'jq -c' writes");
            const nlohmann::json json =
                JsonFields::parse(stream.value(3 * limits::line_length), stream);
            const JsonFields line(json, stream);
            if (line.has("summary") || line.has("parity_of") || line.text("status") == "ok")
                continue;
            if (line.text("status") == "unreadable") {
                context_.notify()(
                    Severity::note,
                    line.name("path") + ": was unreadable, so there is nothing to accept");
                continue;
            }
            Reviewed& finding = findings_.emplace_back();
            try {
                finding.before = read_member_entry(json, "old", check_.header.algorithms);
                finding.after = read_member_entry(json, "new", check_.header.algorithms);
            } catch (const JsonStream::Malformed& damage) {
                stream.fail(std::string("not a finding for this manifest: ") + damage.what());
            }
            if (!finding.before && !finding.after)
                line.fail("new", "is missing; this is no output of 'fhash verify --json'");
            // A reviewer sees the path, so that must be what is accepted.
            if (line.name("path") != finding.subject().path)
                line.fail("path", "is not that of its entry");
            finding.is_recorded_already = !finding.after;  // until its record turns up
            if (finding.before && !finding.is_in_place())
                by_path_.emplace(finding.before->path, &finding);
            if (finding.after) by_path_.emplace(finding.after->path, &finding);
        }
    }

    bool is_as_reviewed(const Entry& reviewed, const Entry& now) const {
        const Rule rule{.xattrs = check_.rule.xattrs, .by_path = check_.rule.by_path};
        Pair pair{reviewed, now};
        pair.before->corrupt = pair.after->corrupt = false;
        if (now.grows && !same_content(reviewed, now))
            pair.has_only_grown = read_now(context_, {.location = now.location,
                                                      .algorithms = check_.header.algorithms,
                                                      .prefix = reviewed.size})
                                      .checksums.match(reviewed.checksums);
        return judge(std::move(pair), rule).status == Status::ok;
    }

    /// Sees each path alone, before moves are traced.
    void observe(const Verdict& verdict) {
        const auto is_at = [&](const std::optional<Entry>& end) {
            return end && compare_order(*end, verdict.subject()) == 0;
        };
        for (auto [found, end] = by_path_.equal_range(verdict.subject().path); found != end;
             ++found) {
            Reviewed& finding = *found->second;
            const bool has_old = is_at(finding.before);
            const bool has_new = is_at(finding.after);
            if (has_old && verdict.before && !finding.after) finding.is_recorded_already = false;
            if (has_old && verdict.before && (has_new || !verdict.after) &&
                is_as_reviewed(*finding.before, *verdict.before))
                finding.old_end_holds = true;
            if (!has_new || !verdict.after || !is_as_reviewed(*finding.after, *verdict.after))
                continue;
            finding.is_recorded_already = verdict.status == Status::ok;
            finding.new_end_holds = finding.before || !verdict.before;
        }
    }

    bool has_finding(std::optional<Entry> Pair::*end, const std::string& path) const {
        const auto [first, last] = by_path_.equal_range(path);
        return std::any_of(first, last, [&](const auto& found) {
            const std::optional<Entry>& entry = found.second->*end;
            return entry && entry->path == path && found.second->holds();
        });
    }

    const ManifestCheck& check_;
    ReadContext& context_;
    std::deque<Reviewed> findings_;
    std::multimap<std::string, Reviewed*> by_path_;
};

}  // namespace

std::unique_ptr<Acceptance> accept_reviewed(const std::string& path, ManifestCheck& check,
                                            Executor& executor) {
    return std::make_unique<ReviewedFindings>(path, check, executor);
}

}  // namespace fhash
