#include "missing/missing.hpp"

#include <algorithm>

#include "app/cli/options.hpp"
#include "app/cli/reading_run.hpp"
#include "base/text.hpp"
#include "baseline/folder.hpp"
#include "text/json_object.hpp"

namespace fhash::app {
namespace {

Summary summary_of(const MissingTotals& totals) {
    Summary summary;
    summary.count(totals.unreadable, "unreadable");
    summary.count(totals.missing, totals.missing_bytes > 0
                                      ? "missing (" + format_size(totals.missing_bytes) + ")"
                                      : "missing");
    summary.count(totals.held, "file", "found");
    summary.count(totals.empty, "empty");
    if (totals.others > 0)
        summary.details.push_back(
            "Links and special files were not looked for: " + with_commas(totals.others) + ".");
    for (const std::string& name : totals.unread)
        summary.details.push_back("The files of " + name + " were not read.");
    return summary;
}

class Missing final : public Command {
public:
    Options options() override {
        return concatenated({{
                                 texts("--in", request_.references),
                                 texts("--offline", request_.offline),
                                 flag("--assume-separate", request_.assume_separate),
                                 algorithm_option(request_.algorithm),
                                 text("--strip", request_.strip),
                                 texts("--exclude", request_.walk.excludes),
                                 flag("--one-file-system", request_.walk.one_file_system),
                                 flag("--zero", nul_terminated_),
                                 flag("--json", json_),
                                 read_.no_cache_option(),
                             },
                             read_.options()});
    }

    Exit run(Operands operands, Console& console) override {
        if (operands.empty() || (request_.references.empty() && request_.offline.empty()))
            throw Failure("name what to look for and where: SOURCE... --in REFERENCE");
        if (std::ranges::count(operands, "-") + std::ranges::count(request_.references, "-") +
                std::ranges::count(request_.offline, "-") >
            1)
            throw Failure("only one source or reference can be standard input");
        if (json_ && nul_terminated_) throw Failure("-z does not go with --json");
        request_.sources = std::move(operands);
        request_.on_missing = [&](const Entry& file) { console.print(line_for(file, console)); };

        read_.read.bypass_cache = true;  // a copy counts only once it is on the disk
        ReadingRun run(read_, console);
        ProgressBar::Goal goal{.walk = request_.walk};
        std::ranges::copy_if(
            request_.sources, std::back_inserter(goal.paths),
            [](const std::string& path) { return manifest_meant_by(path) != path; });
        const bool has_only_folders = goal.paths.size() == request_.sources.size();
        run.show_progress(std::move(goal));
        totals_ = find_missing(run.executor(), request_);
        Summary summary = summary_of(totals_);
        // With -z or --json, a program is acting on the list already.
        if (totals_.missing > 0 && has_only_folders && !nul_terminated_ && !json_ &&
            !console.has_seen_errors())
            summary.next = {"To copy the missing files, with a new, empty folder for DIR:",
                            rescue_command()};
        run.finish(std::move(summary));
        return totals_.missing > 0 ? Exit::differences : Exit::clean;
    }

    void conclude(Exit result, Console& console) override {
        if (!json_) return;
        JsonObject last;
        last.object("summary", JsonObject()
                                   .number("held", totals_.held)
                                   .number("missing", totals_.missing)
                                   .number("missing_bytes", totals_.missing_bytes)
                                   .number("unreadable", totals_.unreadable)
                                   .number("empty", totals_.empty)
                                   .number("others", totals_.others))
            .names("not_read", totals_.unread)
            .text("result", result_names[static_cast<std::size_t>(result)]);
        if (!console.first_error().empty()) last.text("error", console.first_error());
        console.print(last.line());
    }

private:
    ShellCommand rescue_command() const {
        ShellCommand command("missing");
        for (const std::string& source : request_.sources) command.operand(source);
        return command.options("--in", request_.references)
            .options("--offline", request_.offline)
            .options("--exclude", request_.walk.excludes)
            .option("--strip", request_.strip)
            .option("-a", request_.algorithm != nullptr ? request_.algorithm->name : "")
            .literal("-x", request_.walk.one_file_system)
            .literal("--assume-separate", request_.assume_separate)
            .literal("-z | xargs -0r cp -an --parents -t DIR --");
    }
    std::string line_for(const Entry& file, const Console& console) const {
        if (nul_terminated_ && !console.prints_to_terminal()) return file.path + '\0';
        if (!json_) return printable(file.path) + '\n';
        JsonObject line;
        line.text("status", "missing").name("path", file.path);
        if (file.size) line.number("size", *file.size);
        return line.line();
    }

    MissingRequest request_;
    MissingTotals totals_;
    ReadFlags read_;
    bool nul_terminated_ = false;
    bool json_ = false;
};

}  // namespace

extern const CommandInfo missing_command{"missing", "SOURCE... --in REFERENCE",
                                         "List the files whose content is nowhere in an archive",
                                         R"(  fhash missing /media/old-disk --in /srv/archive
  fhash missing /media/card --offline shelf-1.json --offline shelf-2.json
  fhash missing inbox --in /srv/archive -z | xargs -0r cp --parents -t new
)",
                                         make_command<Missing>};

}  // namespace fhash::app
