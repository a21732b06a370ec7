#include "record/acceptance.hpp"
#include "walk/named_paths.hpp"

namespace fhash {
namespace {

class NamedAcceptance final : public Acceptance {
public:
    NamedAcceptance(const std::vector<std::string>& names, ManifestCheck& check, Executor& executor)
        : check_(check), executor_(executor), named_("--accept", names) {
        check.selection.paths = named_.resolve(check.root);
    }

    void prepare(Comparison::Options& options) override {
        options.recall = nullptr;
        options.observe = [this](const Verdict& verdict) { named_.notice(verdict.subject().path); };
        // A file that is named goes into the history even if it is unchanged, for a scrub.
        options.holds = [this](const Verdict& verdict) {
            return UpdatePlan::changes_record(verdict) || named_.names(verdict.subject().path);
        };
    }

    void survey(const MoveTracer& /*verdicts*/, const std::optional<Verdict>& /*top*/) override {
        named_.expect_all_used();
        check_.scan(executor_, [&](const Entry& entry) {
            if (entry.corrupt && !check_.selection.covers(entry.path)) marked_.push_back(entry);
        });
    }

    // What is only in a named folder goes by the usual rules, so a corrupt file stays so.
    std::optional<UpdatePlan::Decision> choose(const Verdict& verdict) const override {
        if (!verdict.before || !verdict.after || verdict.status == Status::unreadable ||
            !named_.names(verdict.after->path))
            return std::nullopt;
        return UpdatePlan::accept(verdict);
    }

    bool guards(const std::string& folder, bool is_operand) const override {
        return !is_operand && check_.selection.covers(folder) && !named_.names(folder);
    }

    // The files that are marked corrupt stay a finding, also when they are not among the accepted.
    void add_other_findings(const VerdictSink& add) const override {
        for (const Entry& entry : marked_) add(judge({entry, entry}, {}));
    }

private:
    const ManifestCheck& check_;
    Executor& executor_;
    NamedPaths named_;
    Entries marked_;
};

}  // namespace

std::unique_ptr<Acceptance> accept_named(const std::vector<std::string>& names,
                                         ManifestCheck& check, Executor& executor) {
    return std::make_unique<NamedAcceptance>(names, check, executor);
}

}  // namespace fhash
