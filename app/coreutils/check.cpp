#include "app/coreutils/check.hpp"

#include <fcntl.h>

#include "app/coreutils/arriving_lines.hpp"
#include "app/coreutils/checksum_line.hpp"
#include "app/coreutils/named_files.hpp"
#include "text/gnu_escapes.hpp"

namespace fhash::coreutils {
namespace {

/// Everything that a list gives rise to goes through the pipeline, to be reported in its order.
struct ListItem : NamedFile {
    enum class Kind { file, malformed_line, end_of_list };

    Kind kind = Kind::file;
    std::string_view list;
    std::uint64_t line_number = 0;
    Digest expected;
};

class CheckReport {
public:
    CheckReport(const Invocation& invocation, GnuOutput& out)
        : invocation_(invocation), out_(out) {}

    void add(const ListItem& item) {
        switch (item.kind) {
            case ListItem::Kind::file: return add_file(item);
            case ListItem::Kind::malformed_line: return add_malformed_line(item);
            case ListItem::Kind::end_of_list: return end_list(item);
        }
    }

private:
    struct Counts {
        std::uint64_t listed = 0;
        std::uint64_t matched = 0;
        std::uint64_t mismatched = 0;
        std::uint64_t unreadable = 0;
        std::uint64_t malformed = 0;
    };

    bool shows(Verbosity level) const { return invocation_.verbosity >= level; }

    void print_verdict(Verbosity level, const std::string& name, const char* verdict) {
        if (!shows(level)) return;
        const bool escaped = name.find('\n') != std::string::npos;
        out_.print((escaped ? '\\' + gnu_escaped(name) : name) + ": " + verdict + '\n');
    }

    void add_file(const ListItem& item) {
        const std::string& name = item.name;
        ++counts_.listed;
        if (const auto& error = item.result.error) {
            if (error->code == ENOENT && invocation_.ignore_missing) return;
            ++counts_.unreadable;
            out_.fail_on(name, error->message);
            print_verdict(Verbosity::quiet, name, "FAILED open or read");
        } else if (item.digest() == item.expected) {
            ++counts_.matched;
            print_verdict(Verbosity::normal, name, "OK");
        } else {
            ++counts_.mismatched;
            out_.fail_silently();
            print_verdict(Verbosity::quiet, name, "FAILED");
        }
    }

    void add_malformed_line(const ListItem& item) {
        ++counts_.malformed;
        if (invocation_.strict) out_.fail_silently();
        if (!shows(Verbosity::warn)) return;
        out_.say_of(item.list, std::to_string(item.line_number) + ": improperly formatted " +
                                   std::string(invocation_.algorithm.tag) + " checksum line");
    }

    void warn_of(std::uint64_t count, const char* one, const char* many, const char* what) {
        if (count == 0) return;
        out_.say("WARNING: " + std::to_string(count) + ' ' + (count == 1 ? one : many) + ' ' +
                 what);
    }

    void end_list(const ListItem& item) {
        const Counts counts = std::exchange(counts_, {});
        if (item.result.error) return out_.fail_on(item.list, item.result.error->message);
        if (counts.listed == 0)
            return out_.fail_on(item.list, "no properly formatted checksum lines found");
        if (counts.matched == 0) out_.fail_silently();
        if (!shows(Verbosity::quiet)) return;
        warn_of(counts.malformed, "line is", "lines are", "improperly formatted");
        warn_of(counts.unreadable, "listed file", "listed files", "could not be read");
        warn_of(counts.mismatched, "computed checksum", "computed checksums", "did NOT match");
        if (invocation_.ignore_missing && counts.matched == 0)
            out_.say_of(item.list, "no file was verified");
    }

    const Invocation& invocation_;
    GnuOutput& out_;
    Counts counts_;
};

class ListChecker {
public:
    ListChecker(const Invocation& invocation, GnuOutput& out)
        : out_(out),
          parser_(invocation.algorithm),
          report_(invocation, out),
          files_(invocation.algorithm, out, [this](const ListItem& item) { report_.add(item); }) {}

    /// `path` must last until finish().
    void check(const std::string& path) {
        from_standard_input_ = path == "-";
        list_ = from_standard_input_ ? std::string_view("standard input") : path;
        line_number_ = 0;
        ListItem end = item(ListItem::Kind::end_of_list);
        end.result.error = open_and_read(path);
        files_.pass(std::move(end));
    }

    void finish() { files_.finish(); }

private:
    ListItem item(ListItem::Kind kind) const {
        ListItem made;
        made.kind = kind;
        made.list = list_;
        made.line_number = line_number_;
        return made;
    }

    std::optional<Error> open_and_read(const std::string& path) {
        // A stream may also be named in an earlier list, or be opened only after our answers to it.
        const auto status = status_of(path);
        if (from_standard_input_ || (status && status->type != FileType::file)) files_.finish();
        if (from_standard_input_) return read_list(STDIN_FILENO);
        const auto fd = Fd::open(path, O_RDONLY);
        return fd ? read_list(fd->get()) : fd.error();
    }

    std::optional<Error> read_list(int fd) {
        auto error = for_each_line(
            fd, [this](std::string_view line) { take_line(line); }, [this] { files_.finish(); });
        if (!error || error->code == 0) return error;
        if (from_standard_input_) out_.note_input_error(*error);
        return Error{error->code, "read error"};
    }

    void take_line(std::string_view line) {
        ++line_number_;
        if (line.ends_with('\r')) line.remove_suffix(1);
        if (line.empty() || line.starts_with('#')) return;
        auto listed = parser_.parse(line);
        if (!listed || (from_standard_input_ && listed->name == "-"))
            return files_.pass(item(ListItem::Kind::malformed_line));
        ListItem file = item(ListItem::Kind::file);
        file.expected = listed->digest;
        files_.hash(listed->name, *listed->algorithm, std::move(file));
    }

    GnuOutput& out_;
    ChecksumLineParser parser_;
    CheckReport report_;
    NamedFiles<ListItem> files_;
    std::string_view list_;
    bool from_standard_input_ = false;
    std::uint64_t line_number_ = 0;
};

}  // namespace

void check_lists(const Invocation& invocation, GnuOutput& out) {
    ListChecker checker(invocation, out);
    for (const std::string& path : invocation.operands) checker.check(path);
    checker.finish();
}

}  // namespace fhash::coreutils
