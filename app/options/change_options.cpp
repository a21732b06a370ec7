// The options that choose which changes a command makes or accepts.
#include "app/options/table.hpp"

namespace fhash::app {
namespace {

constexpr OptionInfo reclaiming_rows[] = {
    {"--apply", "METHOD", "dedup*", "Reclaim the space: reflink, hardlink or move",
     R"(Reclaim the space by `reflink`, `hardlink` or `move`. Prints a line for each pair of
        files, and how much the free space grew, which other writers affect too.)"},

    {"--to", "DIR", "dedup*", "Where --apply move puts the duplicates",
     R"(Where `--apply move` puts the duplicates. The folder above DIR must exist.)"},

    {"--keep", "GLOB", "dedup*", "Keep such files, and never change or move them",
     R"(Files that match, or lie in a folder that matches, are the copy that stays. They are
        never replaced, moved or given other extents, though others may become links to them. A
        symbolic link that matches, and is not excluded, keeps all in the folder that it leads
        to from being moved.

        GLOB is matched with the path below an operand, as printed, and absolute. One that
        matches no file stops the run before any change.)"},

    {"--min-run", "SIZE", "dedup", "Reflink no file or run of chunks that is shorter",
     R"(With `--apply reflink`, skip files and runs of adjacent chunks that are shorter than
        SIZE.)"},

    {"--save-plan", "FILE", "dedup", "Write what --apply would do, and change nothing",
     R"(Like `--dry-run`, and write the plan to FILE, which must be new, empty or a plan.)"},

    {"--plan", "FILE", "dedup", "Carry out a saved plan",
     R"(Carry out a saved plan, or with `--dry-run` print it. It takes no operand, and no option
        that selects or compares files.)"},
};

constexpr OptionInfo accepting_rows[] = {
    {"--accept", "PATH", "update*", "Take only this file or folder, as it is now",
     R"(Read this file, or all in this folder, record it as it is now, and change no other
        entry.)"},

    {"--accept-from", "FILE", "update", "Take exactly these findings of verify --json",
     R"(Accept exactly the findings in FILE, which is the output of `verify --json` without the
        lines that you have deleted. Each line names its file as `--accept` does, so delete
        those of corrupt files that are to be repaired. The files are read again. A finding is
        not accepted if its file or its entry has changed since, except that a log may have
        grown.)"},

    {"--accept-since", "FILE", "update", "Take what has changed since this verify --json",
     R"(Accept what has changed since the `verify --json` that wrote FILE, and print the rest.
        FILE must be the whole output of a check of everything, for this root and generation;
        only other uses of this option may lie between. Files whose ctime is older than that
        check are not read again.)"},

    {"--accept-packages", "", "update", "Take what dpkg's database explains",
     R"(Accept what dpkg's database explains, and print the rest.)"},

    {"--add-only", "", "update*", "Record new files and moves, but nothing else",
     R"(Record new files and moves. Report edits, new metadata and deletions, and keep their old
        entries.)"},

    {"--max-delete", "N", "update*", "Write nothing if more entries would be dropped",
     R"(Write nothing if more than N entries would be dropped.)"},
};

constexpr OptionInfo recording_rows[] = {
    {"--parity", "SHARE", "sum* update* copy*", "Keep recovery data for repair, such as 2%",
     R"(From now on, keep this much recovery data for the files that verify, such as `2%`; `0`
        removes it. See fhash-parity(5).)"},

    {"-a,--algorithm", "NAME,...", "update", "Add digests by these hashes; reads every file",
     R"(Add digests by these algorithms, from one read of every file that also checks the
        recorded digest. Changes are taken as in any update, and parity and history stay usable.
        If a file is corrupt or held, or otherwise differs from an entry that must stay, it is
        named, nothing is written, and the exit status is 2.)"},

    {"--rules", "FILE", "sum update", "What counts as a finding, path by path",
     R"(Set the manifest's rules, which say what is a finding; see fhash-rules(5).)"},

    {"--xattrs", "", "sum", "Record extended attributes",
     R"(Record the extended attributes of files and folders, which include capabilities, ACLs
        and security labels.)"},

    {"--content-only", "", "sum", "Record that mode and owner do not count",
     R"(Record that mode and owner are no difference, for a tree that will be copied between
        users or file systems.)"},

    {"--no-history", "", "update", "Add nothing to the history",
     R"(Add nothing to the history. If anything changes, earlier generations can no longer be
        rebuilt, and the old parity of changed files goes at once.)"},
};

}  // namespace

extern const OptionGroup reclaiming_group{"Reclaiming space", reclaiming_rows};
extern const OptionGroup accepting_group{"Accepting changes", accepting_rows};
extern const OptionGroup recording_group{"What a manifest records", recording_rows};

}  // namespace fhash::app
