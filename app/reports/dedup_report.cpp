#include "app/reports/dedup_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "base/units.hpp"
#include "text/json_object.hpp"

namespace fhash::app {
namespace {

using dedup::Action;
using dedup::ChunkTotals;
using dedup::Group;
using dedup::Outcome;
using dedup::Report;

constexpr std::size_t size_width = 10;
constexpr std::size_t bar_width = 60;

std::string_view name_of(dedup::Method method) {
    return method == dedup::Method::reflink ? "reflink" : "hardlink";
}

std::string_view name_of(Action::Status status) {
    constexpr std::array names{"planned", "done", "skipped", "failed"};
    return names[static_cast<std::size_t>(status)];
}

struct GroupTotals {
    explicit GroupTotals(std::span<const Group> groups) {
        for (const Group& group : groups) {
            copies += group.copies.size() - 1;
            duplicate_bytes += group.duplicate_bytes();
            reclaimable_bytes += group.reclaimable_bytes;
        }
    }

    std::uint64_t copies = 0;
    std::uint64_t duplicate_bytes = 0;
    std::uint64_t reclaimable_bytes = 0;
};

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
        if (report_.chunkings.empty()) {
            print_groups();
        } else {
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
    std::string path(std::size_t file) const { return printable(report_.files[file].path()); }
    std::size_t shown(std::size_t count, std::size_t limit) const {
        return brief_ && count > limit + 1 ? limit : count;
    }

    std::string glyphs(const Part& part, std::size_t count) const {
        std::string text;
        while (count-- > 0) text += unicode_ ? part.glyph : part.ascii_glyph;
        return text.empty() ? text : console_.paint(part.colour, text);
    }

    void print_groups() {
        const std::span<const Group> groups = report_.groups;
        const std::string scanned =
            counted(report_.file_count, "file") + ", " + format_size(report_.bytes);
        if (groups.empty()) return line("No duplicates in " + scanned);
        const GroupTotals totals(groups);
        line(bold(format_size(totals.reclaimable_bytes) + " reclaimable") + " (" +
             percent(totals.reclaimable_bytes, report_.bytes) + ") in " + scanned);
        std::string detail =
            counted(totals.copies, "duplicate") + " in " + counted(groups.size(), "group");
        if (const std::uint64_t saved = totals.duplicate_bytes - totals.reclaimable_bytes)
            detail += "; " + format_size(saved) + " of them is holes or already shared";
        line(detail);
        if (report_.outcome) return;  // the actions list the files instead

        const std::size_t count = shown(groups.size(), 10);
        for (const Group& group : groups.first(count)) print_group(group);
        if (count == groups.size()) return;
        line();
        line(size_column(GroupTotals(groups.subspan(count)).reclaimable_bytes) + "  " +
             dim("in " + counted(groups.size() - count, "more group") + "; -v lists them all"));
    }

    void print_group(const Group& group) {
        const std::string indent(size_width + 2, ' ');
        line();
        line(console_.paint(Colour::yellow, size_column(group.reclaimable_bytes)) + "  " +
             with_commas(group.copies.size()) + " copies of " + format_size(group.size) + "  " +
             dim(group.digest.hex().substr(0, 12)));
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
                             percent(repeated[file], report_.files[file].status.size), path(file)));
        }
    }

    void print_actions(const Outcome& outcome) {
        const std::string method(name_of(outcome.method));
        std::uint64_t bytes = 0;
        std::set<std::size_t> targets;
        if (!outcome.actions.empty()) line();
        for (const Action& action : outcome.actions) {
            const std::string verb =
                fmt::format("{:<8}", action.reason.empty() ? method : name_of(action.status));
            const Colour colour = action.reason.empty()                      ? Colour::green
                                  : action.status == Action::Status::skipped ? Colour::yellow
                                                                             : Colour::red;
            std::string row = console_.paint(colour, verb) + size_column(action.bytes) + "  " +
                              path(action.target) + dim(" -> ") + path(action.source);
            if (action.runs > 1) row += dim(" in " + counted(action.runs, "run"));
            line(action.reason.empty() ? row : row + ": " + printable(action.reason));
            if (!action.reason.empty()) continue;
            bytes += action.bytes;
            targets.insert(action.target);
        }
        line();
        const std::string total = format_size(bytes) + " in " + counted(targets.size(), "file");
        if (outcome.freed_bytes) {
            line(bold("Freed " + format_size(*outcome.freed_bytes)) + " after " + method + "ing " +
                 total);
        } else {
            line(bold("Would " + method + " " + total) + "; nothing was changed");
        }
    }

    const Report& report_;
    Console& console_;
    bool brief_;
    bool unicode_ = locale_is_utf8();
};

JsonObject json_of(const Group& group, const Report& report) {
    std::vector<std::string> paths;
    paths.reserve(group.copies.size());
    for (const dedup::Copy& copy : group.copies) paths.push_back(report.files[copy.file].path());
    return JsonObject()
        .text("digest", group.digest.hex())
        .number("size", group.size)
        .names("paths", paths);
}

JsonObject json_of(const ChunkTotals& totals, const Report&) {
    return JsonObject()
        .text("chunk", totals.chunking.name())
        .number("chunks", totals.chunks)
        .number("unique_chunks", totals.unique_chunks)
        .number("unique_bytes", totals.unique_bytes)
        .number("duplicate_bytes", totals.duplicate_bytes)
        .number("zero_bytes", totals.zero_bytes)
        .number("reclaimable_bytes", totals.reclaimable_bytes);
}

JsonObject json_of(const Action& action, const Report& report) {
    JsonObject json;
    json.name("path", report.files[action.target].path())
        .name("source", report.files[action.source].path())
        .number("bytes", action.bytes)
        .text("status", name_of(action.status));
    if (!action.reason.empty()) json.text("reason", action.reason);
    return json;
}

/// One item at a time, as there may be millions.
template <class Item>
void print_array(std::string_view key, const std::vector<Item>& items, const Report& report,
                 Console& console) {
    console.print(",\"" + std::string(key) + "\":[");
    for (const Item& item : items)
        console.print((&item == items.data() ? "" : ",") + json_of(item, report).str());
    console.print("]");
}

}  // namespace

void print_dedup_report(const Report& report, Console& console) {
    TextReport(report, console).print();
}

void print_dedup_json(const Report& report, Console& console) {
    JsonObject json;
    json.number("files", report.file_count).number("bytes", report.bytes);
    if (report.chunkings.empty()) {
        const GroupTotals totals(report.groups);
        json.number("duplicate_bytes", totals.duplicate_bytes)
            .number("reclaimable_bytes", totals.reclaimable_bytes);
    }
    if (report.outcome && report.outcome->freed_bytes)
        json.number("freed_bytes", *report.outcome->freed_bytes);
    console.print(json.opening());
    if (report.chunkings.empty()) {
        print_array("groups", report.groups, report, console);
    } else {
        print_array("chunkings", report.chunkings, report, console);
    }
    if (report.outcome) print_array("actions", report.outcome->actions, report, console);
    console.print("}\n");
}

}  // namespace fhash::app
