#include "dedup/dedup.hpp"

#include <algorithm>

#include "app/cli/options.hpp"
#include "app/cli/reading_run.hpp"
#include "app/reports/dedup_report.hpp"
#include "base/text.hpp"

namespace fhash::app {
namespace {

Summary summary_of(const dedup::Report& report) {
    Summary summary;
    if (report.outcome) {
        using Status = dedup::Action::Status;
        for (const Status status : {Status::failed, Status::skipped, Status::done, Status::planned})
            summary.count(
                std::ranges::count(report.outcome->actions, status, &dedup::Action::status),
                "action", name_of(status));
    } else if (report.groups) {
        summary.count(report.groups->totals().duplicates, "duplicate", "");
    }
    summary.count(report.file_count, "file", "scanned");
    if (summary.counts.empty() && report.outcome) summary.counts = {"nothing to do"};
    return summary;
}

class Dedup final : public Command {
public:
    Options options() override {
        return concatenated(
            {{
                 repeatable(
                     handled("--chunk", [this](const std::string& list) { add_chunkings(list); })),
                 flag("--folders", request_.folders),
                 parsed("--min-size", request_.selection.min_size, parse_size),
                 choice<dedup::Method>("--apply", method_,
                                       {{"reflink", dedup::Method::reflink},
                                        {"hardlink", dedup::Method::hardlink},
                                        {"move", dedup::Method::move}}),
                 texts("--keep", request_.selection.keep),
                 text("--to", destination_),
                 flag("--assume-separate", request_.selection.assume_separate),
                 flag("--dry-run", request_.dry_run),
                 text("--save-plan", request_.save_plan),
                 text("--plan", plan_),
                 parsed("--min-run", min_run_, parse_size),
                 text("--cache", request_.cache),
                 texts("--manifest", request_.selection.manifests),
                 parsed("--memory", request_.memory, parse_size),
                 flag("--json", json_),
             },
             walk_.options(),
             read_.options()});
    }

    Exit run(Operands operands, Console& console) override {
        dedup::FileSet& selection = request_.selection;
        selection.walk = walk_.walk;
        // An empty name is the default only if neither operands nor --files-from were given.
        const std::size_t typed = operands.size();
        selection.operands = walk_.operands(std::move(operands), "");
        const bool names_nothing = typed == 0 && selection.operands == Operands{""};
        if (!names_nothing) selection.listed_operands = selection.operands.size() - typed;
        check(names_nothing);
        selection.is_offline = names_nothing && !selection.manifests.empty();
        if (names_nothing) selection.operands = selection.is_offline ? Operands() : Operands{"."};
        if (method_) request_.apply = {*method_, min_run_.value_or(0), destination_};

        ReadingRun run(read_, console);
        run.show_progress({});
        const dedup::Report report =
            plan_.empty() ? dedup::run(run.executor(), std::move(request_))
                          : dedup::run_saved_plan(run.executor(), plan_, request_.dry_run,
                                                  selection.assume_separate);
        run.end_progress();
        if (json_) {
            print_dedup_json(report, console);
        } else {
            print_dedup_report(report, console);
        }
        run.finish(summary_of(report));
        return Exit::clean;
    }

private:
    void check(bool names_nothing) const {
        if (min_run_ && method_ != dedup::Method::reflink)
            throw Failure("--min-run can be used only with --apply reflink");
        if (method_ == dedup::Method::move && destination_.empty())
            throw Failure("--apply move needs --to DIR");
        if (method_ != dedup::Method::move && !destination_.empty())
            throw Failure("--to can be used only with --apply move");
        if (!request_.save_plan.empty() && !method_) throw Failure("--save-plan needs --apply");
        if (request_.save_plan == "-")
            throw Failure("--save-plan needs a file, since the report goes to standard output");
        const dedup::FileSet& selection = request_.selection;
        const bool selects = !names_nothing || !selection.keep.empty() || selection.min_size > 0 ||
                             selection.walk != WalkOptions();
        const bool searches = !selection.manifests.empty() || !request_.chunkings.empty() ||
                              !request_.cache.empty() || request_.folders;
        if (!plan_.empty() && (method_ || selects || searches)) {
            throw Failure(
                "--plan takes no PATH and no option that selects, compares or applies; "
                "edit the plan, or save a new one");
        }
    }

    void add_chunkings(std::string_view list) {
        constexpr std::size_t max_chunkings = 16;
        std::vector<dedup::Chunking>& chunkings = request_.chunkings;
        for (std::size_t begin = 0, end = 0; begin <= list.size(); begin = end + 1) {
            end = std::min(list.find(',', begin), list.size());
            const auto chunking = dedup::Chunking::parse(list.substr(begin, end - begin));
            if (!chunking) throw Failure(chunking.error().message);
            if (std::find(chunkings.begin(), chunkings.end(), *chunking) != chunkings.end())
                continue;
            if (chunkings.size() == max_chunkings)
                throw Failure("at most " + counted(max_chunkings, "chunking") +
                              " can be compared in one run");
            chunkings.push_back(*chunking);
        }
    }

    dedup::Request request_;
    std::optional<dedup::Method> method_;
    std::optional<std::uint64_t> min_run_;
    std::string destination_;
    std::string plan_;
    bool json_ = false;
    WalkFlags walk_;
    ReadFlags read_;
};

}  // namespace

extern const CommandInfo dedup_command{"dedup", "[PATH...]",
                                       "Report duplicate files or chunks, and reclaim their space",
                                       R"(  fhash dedup ~/photos
  fhash dedup originals inbox --keep originals --apply move --to copies
  fhash dedup /srv/mirror --apply hardlink --dry-run
  fhash dedup /var/lib/images --chunk 4K,64K,cdc:16K
  fhash dedup /var/lib/images --chunk 4K --apply reflink --min-run 64K
)",
                                       make_command<Dedup>};

}  // namespace fhash::app
