#include "app/reports/dedup_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

#include "base/text.hpp"
#include "base/units.hpp"

namespace fhash::app {
namespace {

using dedup::Action;
using dedup::ChunkTotals;
using dedup::Group;
using dedup::Outcome;
using dedup::Report;

constexpr std::size_t size_width = 10;
constexpr std::size_t bar_width = 60;

std::string size_column(std::uint64_t bytes) {
    return fmt::format("{:>{}}", format_size(bytes), size_width);
}

std::uint64_t scaled(std::uint64_t part, std::uint64_t whole, double scale) {
    return static_cast<std::uint64_t>(static_cast<double>(part) * scale /
                                      static_cast<double>(std::max<std::uint64_t>(whole, 1)));
}

/// Rounded down, so that 100% means all.
std::string percent(std::uint64_t part, std::uint64_t whole) {
    const std::uint64_t tenths = scaled(part, whole, 1000);
    return fmt::format("{}.{}%", tenths / 10, tenths % 10);
}

bool locale_is_utf8() {
    for (const char* variable : {"LC_ALL", "LC_CTYPE", "LANG"}) {
        const char* const value = std::getenv(variable);
        if (value == nullptr || *value == '\0') continue;
        const std::string_view locale = value;
        return locale.find(".UTF") != locale.npos || locale.find(".utf") != locale.npos;
    }
    return false;
}

class TextReport {
public:
    TextReport(const Report& report, Console& console)
        : report_(report),
          console_(console),
          brief_(console.prints_to_terminal() && !console.verbose()) {}

    void print() {
        if (console_.quiet() && changed_nothing()) return;
        if (report_.groups) {
            print_groups(*report_.groups);
        } else if (!report_.chunkings.empty()) {
            line(counted(report_.file_count, "file") + ", " + format_size(report_.bytes));
            for (const ChunkTotals& totals : report_.chunkings) print_chunking(totals);
        }
        if (report_.outcome) print_actions(*report_.outcome);
    }

private:
    /// One kind of bytes in a chunking's bar. The glyphs tell them apart without colour too.
    struct Part {
        std::string_view label;
        std::uint64_t bytes;
        Colour colour;
        std::string_view glyph;
        std::string_view ascii_glyph;
    };

    void line(const std::string& text = {}) { console_.print(text + '\n'); }
    std::string bold(const std::string& text) const { return console_.paint(Colour::bold, text); }
    std::string dim(const std::string& text) const { return console_.paint(Colour::dim, text); }
    std::string path(std::size_t file) const { return printable(report_.files.path(file)); }
    std::size_t shown(std::size_t count, std::size_t limit) const {
        return brief_ && count > limit + 1 ? limit : count;
    }

    std::string glyphs(const Part& part, std::size_t count) const {
        std::string text;
        while (count-- > 0) text += unicode_ ? part.glyph : part.ascii_glyph;
        return text.empty() ? text : console_.paint(part.colour, text);
    }

    /// So that a nightly run sends no mail.
    bool changed_nothing() const {
        if (!report_.outcome) return false;
        const dedup::Actions& actions = report_.outcome->actions;
        return std::all_of(actions.begin(), actions.end(), [](const Action& action) {
            return action.status == Action::Status::skipped;
        });
    }

    void print_groups(const dedup::Groups& groups) {
        const std::string scanned =
            counted(report_.file_count, "file") + ", " + format_size(report_.bytes);
        const dedup::GroupTotals& totals = groups.totals();
        if (totals.groups == 0) {
            line("No duplicates in " + scanned);
        } else {
            const std::uint64_t saving = report_.reclaimable_bytes;
            line(bold(format_size(saving) + " reclaimable") + " (" +
                 percent(saving, report_.bytes) + ") in " + scanned);
            std::string detail =
                counted(totals.duplicates, "duplicate") + " in " + counted(totals.groups, "group");
            if (totals.saved_bytes > 0)
                detail +=
                    "; " + format_size(totals.saved_bytes) + " of them is holes or already shared";
            if (const std::uint64_t rest = totals.duplicate_bytes - totals.saved_bytes - saving)
                detail += "; " + format_size(rest) + " is kept or cannot be joined";
            line(detail);
        }
        if (report_.folders) print_folders(report_.folders->matches);
        if (!report_.outcome) list_groups(groups);  // or else the actions list the files
    }

    /// At most one copy lies outside the folders that were reported as copies.
    bool is_covered_by_folders(const Group& group) const {
        if (!report_.folders) return false;
        const std::vector<bool>& is_in_copy = report_.folders->is_in_copy;
        return std::count_if(group.copies.begin(), group.copies.end(),
                             [&](const dedup::Copy& copy) { return !is_in_copy[copy.file]; }) <= 1;
    }

    void list_groups(const dedup::Groups& groups) {
        const std::size_t limit = shown(groups.totals().groups, 10);
        std::size_t listed = 0;
        std::uint64_t more = 0;
        std::uint64_t more_bytes = 0;
        std::uint64_t without_saving = 0;
        groups.for_each([&](const Group& group) {
            if (is_covered_by_folders(group)) return;
            if (group.reclaimable_bytes == 0 && !console_.verbose()) {
                ++without_saving;
            } else if (listed++ < limit) {
                print_group(group);
            } else {
                ++more;
                more_bytes += group.reclaimable_bytes;
            }
        });
        if (more + without_saving > 0) line();
        if (more > 0) {
            line(size_column(more_bytes) + "  " +
                 dim("in " + counted(more, "more group") + "; -v lists them all"));
        }
        if (without_saving > 0)
            line(dim(counted(without_saving, "group") + " would save nothing; -v lists all"));
    }

    void print_folders(std::span<const dedup::FolderMatch> matches) {
        const std::string indent(size_width + 2, ' ');
        const auto folder = [](const std::string& path) {
            return printable(path.ends_with('/') ? path : path + '/');
        };
        const std::size_t count = shown(matches.size(), 10);
        for (const dedup::FolderMatch& match : matches.first(count)) {
            const bool is_equal = match.relation == dedup::FolderMatch::Relation::equal;
            line();
            line(console_.paint(Colour::yellow, size_column(match.bytes)) + "  " +
                 (is_equal ? counted(match.paths.size(), "equal folder") : "a folder") + " of " +
                 counted(match.files, "file"));
            for (const std::string& path : match.paths) {
                const bool is_container = !is_equal && &path == &match.paths.back();
                line(indent + (is_container ? dim("is contained in ") : "") + folder(path));
            }
        }
        if (count == matches.size()) return;
        line();
        line(indent +
             dim("and " + with_commas(matches.size() - count) + " more; -v lists them all"));
    }

    void print_group(const Group& group) {
        const std::string indent(size_width + 2, ' ');
        line();
        line(console_.paint(Colour::yellow, size_column(group.reclaimable_bytes)) + "  " +
             with_commas(group.copies.size()) + " copies of " + format_size(group.size) + "  " +
             dim(dedup::unpacked(group.digest).hex().substr(0, 12)));
        const std::size_t count = shown(group.copies.size(), 5);
        for (std::size_t i = 0; i < count; ++i) line(indent + path(group.copies[i].file));
        if (count < group.copies.size())
            line(indent + dim("and " + with_commas(group.copies.size() - count) + " more"));
    }

    void print_chunking(const ChunkTotals& totals) {
        const std::uint64_t plain_duplicates =
            totals.duplicate_bytes - totals.duplicate_zero_bytes - totals.shared_bytes;
        const std::uint64_t unique_zeros = totals.zero_bytes - totals.duplicate_zero_bytes;
        const std::array parts{
            Part{"unique", totals.unique_bytes - unique_zeros, Colour::blue, "█", "#"},
            Part{"duplicate", plain_duplicates, Colour::yellow, "▓", "+"},
            Part{"already shared", totals.shared_bytes, Colour::green, "▒", "="},
            Part{"zero", totals.zero_bytes, Colour::dim, "░", "."}};

        const bool backup = totals.chunking.content_defined;
        const std::uint64_t saving = backup ? totals.duplicate_bytes : totals.reclaimable_bytes;
        line();
        line(bold(totals.chunking.name() + " chunks: " +
                  (backup ? "a backup store would save " + format_size(saving)
                          : format_size(saving) + " reclaimable")) +
             " (" + percent(saving, report_.bytes) + ")");
        if (report_.bytes == 0) return;

        std::string bar = "  ";
        std::uint64_t bytes_drawn = 0;
        std::uint64_t cells_drawn = 0;
        for (const Part& part : parts) {
            bytes_drawn += part.bytes;
            const std::uint64_t cells = (scaled(bytes_drawn, report_.bytes, 2 * bar_width) + 1) / 2;
            bar += glyphs(part, cells - cells_drawn);
            cells_drawn = cells;
        }
        line(bar);
        for (const Part& part : parts) {
            std::string row =
                fmt::format("  {} {:<15}{}{:>8}", glyphs(part, 1), part.label,
                            size_column(part.bytes), percent(part.bytes, report_.bytes));
            if (&part == parts.data()) {
                row += dim("  " + with_commas(totals.unique_chunks) + " of " +
                           counted(totals.chunks, "chunk"));
            }
            line(row);
        }
        print_most_duplicated(totals.repeated_by_file);
    }

    void print_most_duplicated(const std::vector<std::uint64_t>& repeated) {
        std::vector<std::size_t> files(repeated.size());
        std::iota(files.begin(), files.end(), 0);
        std::erase_if(files, [&](std::size_t file) { return repeated[file] == 0; });
        if (files.empty()) return;
        std::stable_sort(files.begin(), files.end(),
                         [&](std::size_t a, std::size_t b) { return repeated[a] > repeated[b]; });
        if (!console_.verbose()) files.resize(std::min<std::size_t>(files.size(), 5));
        line(dim("  Files that share most with earlier data:"));
        for (const std::size_t file : files) {
            line(fmt::format("  {}{:>8}  {}", size_column(repeated[file]),
                             percent(repeated[file], report_.files.size_of(file)), path(file)));
        }
    }

    void print_left(const Outcome& outcome) {
        const auto by_reason = outcome.skipped();
        if (by_reason.empty()) return;
        line(bold("Left in place") + (brief_ ? dim("; -v lists them") : ""));
        for (const auto& [reason, left] : by_reason)
            line(size_column(left.bytes) + "  " + counted(left.files, "file") + ": " +
                 printable(reason));
        line();
    }

    void print_actions(const Outcome& outcome) {
        const std::string method(name_of(outcome.options.method));
        const bool is_move = outcome.options.method == dedup::Method::move;
        std::uint64_t bytes = 0;
        std::uint64_t targets = 0;
        std::optional<std::size_t> last_target;
        const bool follows_totals = report_.groups || !report_.chunkings.empty();
        if (!follows_totals && outcome.actions.empty()) return line("Nothing is left to do");
        if (follows_totals && !outcome.actions.empty()) line();
        for (const Action& action : outcome.actions) {
            if (is_move && brief_ && action.status == Action::Status::skipped) continue;
            const std::string verb =
                fmt::format("{:<8}", action.reason.empty() ? method : name_of(action.status));
            const Colour colour = action.reason.empty()                      ? Colour::green
                                  : action.status == Action::Status::skipped ? Colour::yellow
                                                                             : Colour::red;
            std::string row = console_.paint(colour, verb) + size_column(action.bytes) + "  " +
                              path(action.target) + dim(is_move ? ", a copy of " : " -> ") +
                              path(action.source);
            if (action.runs > 1) row += dim(" in " + counted(action.runs, "run"));
            line(action.reason.empty() ? row : row + ": " + printable(action.reason));
            if (!action.reason.empty()) continue;
            bytes += action.bytes;
            if (std::exchange(last_target, action.target) != action.target) ++targets;
        }
        line();
        if (is_move) print_left(outcome);
        const std::string total = format_size(bytes) + " in " + counted(targets, "file");
        const std::string to = is_move ? " to " + printable(outcome.options.destination) : "";
        if (outcome.freed_bytes && is_move) {
            line(bold("Moved " + total) + to);
        } else if (outcome.freed_bytes) {
            line(bold("Freed " + format_size(*outcome.freed_bytes)) + " after " + method + "ing " +
                 total);
        } else {
            line(bold("Would " + method + " " + total) + to + "; nothing was changed");
        }
    }

    const Report& report_;
    Console& console_;
    bool brief_;
    bool unicode_ = locale_is_utf8();
};

}  // namespace

void print_dedup_report(const Report& report, Console& console) {
    TextReport(report, console).print();
}

}  // namespace fhash::app
