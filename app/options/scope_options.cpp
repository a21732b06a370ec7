// The options that choose which files a command takes, and which findings count.
#include "app/options/table.hpp"

namespace fhash::app {
namespace {

constexpr OptionInfo files_rows[] = {
    {"--only", "PATH", "verify* repair* diff*", "Take only this file or folder; may be repeated",
     R"(Take only this file or folder, and check nothing outside it. A move across its border
        shows as `missing` or `added`.)"},

    {"--only", "DIR", "convert*", "Split this folder off, as the new root",
     R"(Take only this folder of a manifest, and make it the root.)"},

    {"--add", "PATH", "update", "Take this file or folder into the scope",
     R"(Take another file or folder below the root into the scope. `--add .` makes a full
        manifest of a converted list.)"},

    {"--exclude", "GLOB", "sum* update dedup*", "Leave out what matches, as in .gitignore",
     R"(Leave out what matches; see PATTERNS in fhash(1).)"},

    {"--exclude", "GLOB", "missing*", "Leave out what matches in a source folder",
     R"(Leave out what matches in a source that is a folder; see PATTERNS in fhash(1).)"},

    {"--exclude-from", "FILE", "sum dedup", "Read such patterns from a file",
     R"(Read patterns for `--exclude` from FILE, one a line. A line that begins with `#` is a
        comment.)"},

    {"--exclude-path", "PATH", "sum update dedup", "Leave out this file or folder",
     R"(Leave out this file or folder, named as you would in the shell.)"},

    {"--files-from", "FILE", "sum dedup", "Read more operands from a file, one a line",
     R"(Read more operands from FILE, one a line; `-` is standard input. Blanks around a name
        are dropped, unless a file has them.)"},

    {"-0,--null", "", "sum dedup", "Names in --files-from end with NUL",
     R"(The names in `--files-from` end with NUL, as from `find -print0`.)"},

    {"-x,--one-file-system", "", "sum* dedup", "Do not enter other file systems",
     R"(Do not enter a folder on another file system, or in another btrfs subvolume, than its
        operand.)"},

    {"-x,--one-file-system", "", "missing", "Do not enter other file systems in a source",
     R"(Do not enter other file systems in a source that is a folder.)"},

    {"-L,--follow", "", "sum dedup", "Follow symbolic links inside trees",
     R"(Follow symbolic links inside trees. One that leads nowhere stays a link. One that leads
        back to a folder above it gets a warning, and is not entered.)"},

    {"--min-size", "SIZE", "dedup*", "Leave out smaller files",
     R"(Leave out files that are smaller than SIZE.)"},

    {"--strip", "PREFIX", "verify diff missing convert",
     "Take a list's names that begin so, without it",
     R"(Take only those names of a list that begin with PREFIX, and remove it; see
        fhash-buckets(7).)"},

    {"--shard", "K/N", "sum verify", "Take only part K of N of the files",
     R"(Take only part K of N. A file's relative path decides its part, so a move can show as
        `missing` and `added`. fhash-convert(1) joins the parts.)"},
};

constexpr OptionInfo findings_rows[] = {
    {"--ignore", "STATUS,...", "verify* diff*", "Do not report these, such as added,moved",
     R"(Do not print these verdicts, or let them decide the exit status. An ignored file whose
        metadata has changed too is reported as `metadata`. A run that has no file left to
        compare still fails.)"},

    {"--content-only", "", "verify* diff*", "Mode and owner do not count",
     R"(Mode, owner and extended attributes are no difference.)"},

    {"--fail-fast", "", "verify", "Stop at the first finding",
     R"(Stop at the first finding. A moved file then shows as `missing` or `added`.)"},
};

constexpr OptionInfo scrubbing_rows[] = {
    {"--for", "DURATION", "verify*", "Scrub this long, such as 2h; go on next time",
     R"(Scrub, and stop after about this long.)"},

    {"--state", "FILE", "verify", "Scrub, and keep the position in this file",
     R"(Scrub, and keep the state in FILE and not in the manifest's folder.)"},

    {"--state", "FILE", "repair*", "Look only at the damage that this scrub knows",
     R"(Check only what this scrub, or the damage record, knows to be damaged, and read it from
        the disk.)"},
};

}  // namespace

extern const OptionGroup files_group{"Choosing files", files_rows};
extern const OptionGroup findings_group{"What counts", findings_rows};
extern const OptionGroup scrubbing_group{"Scrubbing", scrubbing_rows};

}  // namespace fhash::app
