#include "baseline/history.hpp"

#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "base/limits.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "entry/content.hpp"
#include "entry/record_check.hpp"
#include "pipeline/read_now.hpp"
#include "text/lines.hpp"

namespace fhash {
namespace {

bool history_is_absent(const BaselineFolder& folder, const HistoryExtent& extent) {
    const auto status = status_of(folder[BaselineFolder::Part::history]);
    return extent.exists() && !status && status.error().is_absence() &&
           folder.first_history().empty();
}

bool only_gains(std::string_view line) {
    std::string_view status = line.substr(std::min(line.find(R"("status":)"), line.size()));
    return status.starts_with(R"("status":"added")") || status.starts_with(R"("status":"touched")");
}

bool fails_its_check(const std::optional<Entry>& entry) {
    return entry && content_fails_its_check(*entry);
}

/// Version 2 has none.
std::optional<Provenance> provenance_in(std::string_view first_line) {
    Input input = Input::from_memory("", first_line);
    JsonStream stream(input);
    const nlohmann::json json = JsonFields::parse(stream.value(), stream);
    const JsonFields fields(json, stream);
    fields.expect_format("fhash-history", newest_history_version);
    return fields.has("provenance") ? std::optional(Provenance::read(fields)) : std::nullopt;
}

/// So that the first line can be read, however many patterns there are.
void abridge(std::vector<std::string>& changes) {
    std::size_t size = 0;
    const auto rest = std::find_if(changes.begin(), changes.end(), [&](const std::string& change) {
        return (size += change.size()) > limits::line_length / 16;
    });
    const auto left_out = static_cast<std::uint64_t>(changes.end() - rest);
    changes.erase(rest, changes.end());
    if (left_out > 0) changes.push_back("and " + counted(left_out, "more change"));
}

/// Gives the lines that begin within `range`.
void read_lines_of(const std::string& path, Range range, const Notify& notify,
                   const std::function<bool(std::string_view)>& take) {
    constexpr int most_errors = 10;
    Input input(path);
    LineReader lines(input);
    std::uint64_t offset = 0;
    for (int errors = 0; offset < range.end && errors < most_errors;) {
        const auto line = lines.next();
        if (!line) break;
        const bool is_wanted = offset >= range.begin;
        offset += line->text.size() + 1;
        if (!is_wanted || take(line->text)) continue;
        notify(Severity::error, path + ": line " + std::to_string(lines.number()) + " is damaged" +
                                    (++errors == most_errors ? "; the rest is not read" : ""));
    }
}

}  // namespace

std::optional<std::string> previous_history_file(const Location& location) {
    const auto file = Resolver().open(location);
    const auto start = file ? read_text_at(file->fd.get(), 256, 0) : file.error();
    if (!start || !start->starts_with(history_opening)) return std::nullopt;
    constexpr std::string_view member = R"(,"previous":")";
    const std::size_t at = start->find(member);
    if (at == std::string::npos) return std::nullopt;
    std::string_view rest = std::string_view(*start).substr(at + member.size());
    return std::string(take_until(rest, "\""));
}

History::History(ReadContext& context, const BaselineFolder& folder, const Header& header)
    : folder_(folder[BaselineFolder::Part::history]),
      extent_(header.history),
      first_(extent_.bytes > 0 ? folder.shared().first_history() : ""),
      is_absent_(history_is_absent(folder.shared(), extent_)) {
    if (is_absent_) return;
    for (auto file = HistoryFile::named(extent_.head); file;) {
        const Link& link = links_.emplace_back(examine(context, *file));
        const auto previous = previous_history_file(link.found.location);
        file = HistoryFile::named(previous.value_or(""));
        if (!link.is_intact() && previous != "" &&
            !(file && status_of(join_path(folder_, file->name())))) {
            // The chain is broken, and that is reported. What is intact before it can still be
            // shown.
            file.reset();
            for (const HistoryFile& other : HistoryFile::all_in(folder_)) {
                if (other.generation < link.file.generation) file = other;
            }
        }
        if (file && (file->generation == 0 || file->generation >= link.file.generation)) break;
    }
    if (const auto file = HistoryFile::named(base_name(first_)))
        links_.push_back(examine(context, *file));
    std::reverse(links_.begin(), links_.end());
}

History::Link History::examine(ReadContext& context, const HistoryFile& file) const {
    const Entry recorded = file.entry(folder_);
    Ticket read{.request = {.location = recorded.location,
                            .access = Access::listed,
                            .algorithms = sha256()}};
    read.result = read_now(context, read.request);
    Link link{file, {.path = recorded.path, .access = Access::listed}};
    take_result(link.found, read);
    return link;
}

void History::read(const Query& query, const Notify& notify,
                   const std::function<void(const HistoryRecord&)>& take) const {
    const std::uint64_t after = query.after_generation.value_or(0);
    if (is_absent_) return notify(Severity::error, folder_ + ": is missing");
    const auto is_sound = [&](const Link& link) {
        if (!link.is_intact())
            notify(Severity::error,
                   link.found.path + (link.found.error.empty()
                                          ? ": is damaged; 'fhash repair' may restore it"
                                          : ": " + link.found.error));
        return link.is_intact();
    };
    const auto take_line = [&](std::string_view line, bool is_checksummed) {
        if (query.only_losses && only_gains(line)) return true;
        HistoryRecord record;
        try {
            if (line.starts_with(history_opening)) {
                const auto provenance = provenance_in(line);
                if (provenance && query.take_provenance) query.take_provenance(*provenance);
                return true;
            }
            record = read_record(line);
        } catch (const Failure&) {
            return false;
        }
        if (!is_checksummed && (fails_its_check(record.before) || fails_its_check(record.after)))
            return false;
        if (record.generation > after) take(record);
        return true;
    };

    auto link = links_.begin();
    const bool has_first = link != links_.end() && link->file.generation == 0;
    const auto next = link + (has_first ? 1 : 0);
    const Range first{query.after_generation ? extent_.start : 0, extent_.bytes};
    if (first.size() > 0 && (next == links_.end() || after + 1 < next->file.generation)) {
        const auto status = status_of(first_);
        if (!status || status->size < first.end)
            notify(Severity::error, status ? first_ + ": has been cut short"
                                           : folder_ + ": its oldest file is missing");
        if (status && (!has_first || is_sound(*link)))
            read_lines_of(first_, first, notify,
                          [&](std::string_view line) { return take_line(line, false); });
    }
    for (link = next; link != links_.end(); ++link) {
        if (link->file.generation > after && is_sound(*link))
            read_lines_of(link->found.path, {0, link->file.size}, notify,
                          [&](std::string_view line) { return take_line(line, true); });
    }
}

HistoryWriter::HistoryWriter(const BaselineFolder& folder, const Header& old, Provenance provenance)
    : folder_(folder.shared()),
      old_(old),
      provenance_(std::move(provenance)),
      extent_(old.history) {
    if (history_is_absent(folder_, extent_)) extent_ = {};
    if (extent_.since == 0) extent_.since = old.generation;
    abridge(provenance_.scope);
    if (!provenance_.scope.empty() || !provenance_.packages.empty()) output();
}

Output& HistoryWriter::output() {
    if (output_) return *output_;
    folder_.create(BaselineFolder::Part::history);
    output_.emplace(folder_.next_history())
        .write(JsonObject()
                   .text("format", "fhash-history")
                   .number("version", newest_history_version)
                   .text("previous", extent_.head)
                   .number("generation", old_.generation + 1)
                   .text("time", time_.to_seconds())
                   .object("provenance", provenance_.json())
                   .line());
    return *output_;
}

void HistoryWriter::add(std::string_view status, const std::optional<Entry>& before,
                        std::optional<Entry> after, bool accepted) {
    if (after) after->checksums = checksums_by(old_.algorithms, after->checksums);
    output().write(record_line({old_.generation + 1, time_, std::string(status), before,
                                std::move(after), accepted, old_.created},
                               old_.algorithms));
}

HistoryExtent HistoryWriter::commit() {
    if (!output_) return extent_;
    folder_.hand_over(*output_);
    const std::string draft = output_->temporary_path();
    extent_.head = HistoryFile::of(draft, old_.generation + 1).name();
    rename_durably(draft, join_path(parent_path(draft), extent_.head));
    return extent_;
}

}  // namespace fhash
