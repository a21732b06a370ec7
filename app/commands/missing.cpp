#include "missing/missing.hpp"

#include <algorithm>

#include "app/cli/options.hpp"
#include "app/cli/reading_run.hpp"
#include "base/text.hpp"
#include "text/json_object.hpp"

namespace fhash::app {
namespace {

std::string describe_missing(const MissingTotals& totals) {
    std::string text =
        counted(totals.held, "file") + " held, " + with_commas(totals.missing) + " missing";
    if (totals.missing_bytes > 0) text += " (" + format_size(totals.missing_bytes) + ")";
    if (totals.unreadable > 0) text += ", " + with_commas(totals.unreadable) + " unreadable";
    if (totals.empty > 0) text += ", " + with_commas(totals.empty) + " empty";
    if (totals.others > 0)
        text += "; left out " + with_commas(totals.others) + " that are not regular files";
    for (const std::string& name : totals.unread)
        text += "; the files of " + name + " were not read";
    return text;
}

class Missing final : public Command {
public:
    Options options() override {
        return concatenated(
            {{texts("--in", "REFERENCE", "Where to look for the content; may be repeated",
                    request_.references),
              texts("--offline", "RECORD",
                    "A manifest or list to believe without reading its files", request_.offline),
              assume_separate_option(request_.assume_separate),
              algorithm_option("The hash, where a list does not say", request_.algorithm),
              strip_option(request_.strip),
              texts("--exclude", "GLOB", "Leave out what matches in a source folder",
                    request_.walk.excludes),
              flag("-x,--one-file-system", "Do not enter other file systems in a source",
                   request_.walk.one_file_system),
              flag("-z,--zero", "End names with NUL and do not escape them", nul_terminated_),
              json_option(json_), read_.no_cache_option()},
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

        read_.read.bypass_cache = true;  // what is only in memory is no copy yet
        ReadingRun run(read_, console);
        run.show_progress({});
        totals_ = find_missing(run.executor(), request_);
        run.finish(describe_missing(totals_), run.executor().context().bytes_read() > 0);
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
            .text("result", result == Exit::clean         ? "ok"
                            : result == Exit::differences ? "differences"
                                                          : "trouble");
        if (!console.first_error().empty()) last.text("error", console.first_error());
        console.print(last.line());
    }

private:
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
  fhash missing inbox/ --in /srv/archive -z | xargs -0r cp --parents -t /srv/archive
)",
                                         make_command<Missing>};

}  // namespace fhash::app
