// The options that change how a command reads and prints, but not what it finds.
#include "app/options/table.hpp"

namespace fhash::app {
namespace {

constexpr OptionInfo output_rows[] = {
    {"--details", "", "verify update diff", "Show sizes, times, digests and privileges",
     R"(Under each finding, show the old and new size, mtime, digest, capabilities and ACL, as
        on a terminal.)"},

    {"--json", "", "verify* update repair diff* missing* log*", "Print JSON Lines",
     R"(Print JSON Lines; see JSON.)"},

    {"--json", "", "dedup bench* info*", "Print JSON", R"(Print one JSON object; see JSON.)"},

    {"--metrics", "FILE", "verify", "Write the outcome there, for Prometheus",
     R"(Replace FILE by the outcome in Prometheus's text format, even if the check could not
        run; see METRICS.)"},

    {"-z,--zero", "", "sum convert missing*", "End lines with NUL and do not escape names",
     R"(End lines with NUL, and do not escape names. Of the list formats, only `gnu` and `bsd`
        allow that.)"},
};

constexpr OptionInfo reading_rows[] = {
    {"--no-cache", "", "sum verify* repair copy", "Read the disk, not the page cache",
     R"(Read the files from their disk and not from the page cache.)"},

    {"--no-cache", "", "missing", "No effect: the disks are always read",
     R"(Has no effect: the disks are always read.)"},

    {"--resume", "", "sum update", "Keep a journal, and go on after an interruption",
     R"(Go on after an interruption. Give it to the first run too; see fhash-journal(5).)"},

    {"--trust-moves", "", "update", "Do not read a file that has clearly moved",
     R"(Do not read a new file that has the name, size and exact mtime of a missing one, if no
        other file has them. It keeps its digest, so `verify` still finds any rot.)"},

    {"--cache", "FILE", "dedup", "Keep digests here; read only what has changed",
     R"(Keep the digests of files and chunks in FILE, and read only new and changed files. A
        damaged cache is rebuilt, and any other file is left alone.)"},

    {"--manifest", "FILE", "dedup", "Use its digests; with no PATH, read no file",
     R"(Take SHA-256 digests from this manifest. Not with `--chunk`.)"},

    {"--memory", "SIZE", "dedup", "Past this, spill to TMPDIR",
     R"(The memory for the lists of files and duplicates, the chunk index and the plan. The
        default is a quarter of what the machine or cgroup has; see MEMORY.)"},

    {"-j,--jobs", "N", "", "Threads to use (default: one for each CPU)",
     R"(Use N threads. The default is one for each CPU that the affinity mask and the cgroup's
        quota allow, at least 8 when the page cache is bypassed, and fewer under a low limit on
        open files.

        On a high-latency file system, where an open takes over 0.2 ms, the default rises to as
        many as 128, unless the disk spins or `--bwlimit` is given.)"},

    {"--idle", "", "", "Use the CPU and disk only when they are free",
     R"(Use the CPU and the disk only when nothing else wants them. The disk needs an I/O
        scheduler with priorities, such as bfq or mq-deadline. The CPU yields only within one
        service or login session; to yield to other services, set `CPUWeight=idle` and a low
        `IOWeight`, as fhash's systemd units do.)"},

    {"--bwlimit", "RATE", "", "Read at most this much a second, such as 50M",
     R"(Read at most this many bytes a second, over all threads. `0` is no limit.)"},

    {"--io", "METHOD", "", "How to read files: auto, mmap or read",
     R"(Read by `auto` (the default), `mmap` or `read`. A file that cannot be mapped is read.
        Only `auto` reads small files in batches, through io_uring where that is allowed.)"},

    {"--kernel", "NAME", "", "Use only this kernel; 'fhash info' lists them",
     R"(Hash with this kernel only; see fhash-info(1). One that the CPU lacks is an error. The
        default is the fastest for each number of busy lanes.)"},
};

constexpr OptionInfo messages_rows[] = {
    {"-q,--quiet", "", "", "Leave out the summary, notes and progress",
     R"(Leave out the summary, notes and progress. A clean `verify` then prints nothing, and
        cron sends no mail.)"},

    {"-v,--verbose", "", "", "Print every verdict, and the kernels used",
     R"(Print every verdict, `ok` too. Report which kernels ran, how full their lanes were, and
        the serial share: the CPU time that only one thread could spend, which bounds the cores
        that the run can use.)"},

    {"--color", "WHEN", "", "Colour the output: auto, always or never",
     R"(Colour the output `always`, `never` or `auto`: on a terminal, unless `NO_COLOR` is set.
        The default is `auto`.)"},

    {"--no-progress", "", "", "Show no progress bar",
     R"(Show no progress bar. There is one only when standard error is a terminal.)"},

    {"--syslog", "", "", "Send findings and messages to the system log",
     R"(Send findings, messages and the summary to the system log too, even with `-q`, as
        `fhash` in the facility `user`. Lines of `verify`, `update` and `diff` begin with the
        manifest's name. A finding has the priority `warning`; a change that `update` has
        recorded has `info`, and is marked `accepted`. The log can lose messages, so rely on the
        exit status.)"},

    {"-h,--help", "", "", "Show the main options (-h) or all (--help)",
     R"(`-h` shows the main options on one screen, and `--help` all of them.)"},
};

}  // namespace

extern const OptionGroup output_group{"Output", output_rows};
extern const OptionGroup reading_group{"Reading", reading_rows};
extern const OptionGroup messages_group{"Messages", messages_rows};

}  // namespace fhash::app
