#include "baseline/history.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "fs/output.hpp"
#include "manifest/entry_json.hpp"
#include "text/json_fields.hpp"

namespace fhash {
namespace {

constexpr std::uint64_t history_version = 1;
constexpr std::string_view line_start = R"({"generation":)";
constexpr std::size_t longest_line = 3 * limits::line_length;

/// Tells the manifests of one history apart: "CREATED/GENERATION/BYTES".
std::string base_of(const Header& header) {
    return header.created.to_seconds() + '/' + std::to_string(header.generation) + '/' +
           std::to_string(header.history.bytes);
}

/// Gives each whole line from `offset` on, and returns where they end.
std::uint64_t for_each_line(const Fd& file, const std::string& path, std::uint64_t offset,
                            std::uint64_t end,
                            const std::function<void(std::string_view, std::uint64_t)>& take) {
    std::vector<std::uint8_t> block(256 * kib);
    std::string text;
    while (offset + text.size() < end) {
        const auto wanted = std::span(block).first(
            std::min<std::uint64_t>(block.size(), end - offset - text.size()));
        const std::size_t got =
            read_full_at(file.get(), wanted, offset + text.size()).or_fail(path);
        if (got == 0) break;
        std::string_view rest = text += text_of(wanted.first(got));
        for (std::size_t length = 0; (length = rest.find('\n')) != std::string_view::npos;
             offset += length + 1) {
            take(rest.substr(0, length), offset);
            rest.remove_prefix(length + 1);
        }
        if (rest.size() > longest_line)
            throw Failure(path + ": a line is too long; it is no history of fhash");
        text.erase(0, text.size() - rest.size());
    }
    return offset;
}

struct HistoryTail {
    std::uint64_t end_of_lines;
    /// It holds only what a run has appended that was killed before it replaced this manifest.
    bool is_unfinished_step = true;
};

HistoryTail examine_tail(const Fd& file, const std::string& path, const Header& header,
                         std::uint64_t size) {
    const std::string mark = R"("base":")" + base_of(header) + '"';
    HistoryTail tail{};
    // A history that has been cut is no longer this manifest's, but is kept.
    tail.is_unfinished_step = header.history.bytes <= size;
    tail.end_of_lines =
        for_each_line(file, path, tail.is_unfinished_step ? header.history.bytes : 0, size,
                      [&](std::string_view line, std::uint64_t) {
                          tail.is_unfinished_step &= line.starts_with(line_start) &&
                                                     line.find(mark) != std::string_view::npos;
                      });
    return tail;
}

/// Nothing if there is no such file. It is not signed, so it must not lead a writer elsewhere.
std::optional<OpenFile> open_history(const std::string& path, int flags) {
    auto file = Fd::open(path, flags | O_NOFOLLOW | O_NONBLOCK);
    if (!file && (file.error().is_absence() || file.error().code == ENAMETOOLONG))
        return std::nullopt;
    OpenFile opened{std::move(file).or_fail(path)};
    opened.status = status_of(opened.fd.get()).or_fail(path);
    if (opened.status.type != FileType::file) throw Failure(path + ": is not a regular file");
    return opened;
}

}  // namespace

HistoryRecord read_record(std::string_view line) {
    Input input = Input::from_memory("", line);
    JsonStream stream(input);
    const nlohmann::json json = JsonFields::parse(stream.value(longest_line), stream);
    const JsonFields fields(json, stream);
    if (fields.number("version") != history_version)
        fields.fail("version", "is one that this fhash does not read");
    AlgorithmList algorithms;
    const std::string names = fields.text("algorithm");
    for (std::string_view rest = names; !rest.empty();)
        algorithms.add(algorithm_named(trimmed(take_until(rest, ","))));
    if (algorithms.empty()) fields.fail("algorithm", "is empty");

    const std::string base = fields.text("base");
    HistoryRecord record{fields.number("generation"),
                         fields.time("time"),
                         fields.text("status"),
                         read_member_entry(json, "old", algorithms),
                         read_member_entry(json, "new", algorithms),
                         fields.flag("accepted"),
                         Timestamp::parse(base.substr(0, base.find('/'))).value_or(Timestamp())};
    if (!record.before && !record.after) fields.fail("old", "is missing");
    return record;
}

void write_record(const HistoryRecord& record, JsonObject& json) {
    const auto& before = record.before;
    const auto& after = record.after;
    json.number("generation", record.generation)
        .text("time", record.time.to_seconds())
        .text("status", record.status);
    json.name("path", after ? after->path : before ? before->path : "");
    if (before && after && before->path != after->path) json.name("from", before->path);
    if (record.accepted) json.boolean("accepted", true);
    const auto add = [&](std::string_view key, const std::optional<Entry>& entry) {
        JsonObject object;
        if (entry) write_entry(*entry, object);
        entry ? json.object(key, object) : json.null(key);
    };
    add("old", before);
    add("new", after);
}

std::string history_path(const std::string& manifest) {
    return beside_manifest(manifest, history_suffix);
}

void read_history(const std::string& manifest, const Header& header, std::uint64_t start,
                  const Notify& notify, const std::function<void(const HistoryRecord&)>& take) {
    const std::string path = history_path(manifest);
    const auto file = open_history(path, O_RDONLY);
    const std::uint64_t size = file ? file->status.size : 0;
    if (size < header.history.bytes)
        notify(Severity::error, path + (file ? ": has been cut short" : ": is missing"));
    if (!file) return;
    const HistoryTail tail = examine_tail(file->fd, path, header, size);
    for_each_line(file->fd, path, start, tail.is_unfinished_step ? header.history.bytes : size,
                  [&](std::string_view line, std::uint64_t offset) {
                      if (trimmed(line).empty()) return;
                      std::optional<HistoryRecord> record;
                      try {
                          record = read_record(line);
                      } catch (const Failure&) {
                          notify(Severity::error, path + ": the record at byte " +
                                                      std::to_string(offset) +
                                                      " is damaged, or of a later fhash");
                      }
                      if (record) take(*record);
                  });
}

HistoryWriter::HistoryWriter(const std::string& manifest, const Header& old,
                             std::uint64_t generation)
    : manifest_(manifest),
      path_(history_path(manifest)),
      base_(base_of(old)),
      algorithms_(old.algorithms.names()),
      generation_(generation),
      extent_(old.history) {
    drop_unfinished_step(old);
    // A manifest that sum has made anew does not continue the old one's generations.
    if (generation != old.generation + 1) extent_.since = generation;
}

void HistoryWriter::drop_unfinished_step(const Header& old) {
    auto opened = open_history(path_, O_RDWR | O_APPEND);
    std::uint64_t kept = 0;
    if (opened) {
        file_ = std::move(opened->fd);
        const std::uint64_t size = opened->status.size;
        std::array<std::uint8_t, line_start.size()> start{};
        const std::size_t got = read_full_at(file_.get(), start, 0).or_fail(path_);
        if (old.history.bytes == 0 && !line_start.starts_with(text_of(Bytes(start).first(got))) &&
            std::count(start.begin(), start.end(), 0) < std::ssize(start))
            throw Failure(path_ + ": is no history of fhash; move it away, or give --no-history");
        const HistoryTail tail = examine_tail(file_, path_, old, size);
        kept = tail.is_unfinished_step ? old.history.bytes : tail.end_of_lines;
        // An editor has taken the last line's end, and its record is whole.
        if (kept < size && size + 1 == old.history.bytes) {
            check(write_all(file_.get(), bytes_of("\n")));
            kept = size + 1;
        }
        if (kept < size &&
            retry([&] { return ftruncate(file_.get(), static_cast<off_t>(kept)); }) != 0)
            check(Error::last());
    }
    if (kept != old.history.bytes || old.history.since == 0)
        extent_ = {.since = old.generation, .start = kept};
    extent_.bytes = kept;
}

void HistoryWriter::check(const std::optional<Error>& error) const {
    if (error) throw Failure("cannot write " + path_, *error);
}

void HistoryWriter::open_for_appending() {
    auto created = Fd::open(path_, O_WRONLY | O_APPEND | O_CREAT | O_EXCL, 0600);
    if (!created) check(created.error());
    file_ = std::move(*created);
    is_new_ = true;
    Metadata permissions = Metadata::permissions_of(manifest_).or_fail(manifest_);
    permissions.mode = permissions.mode.value_or(0) | S_IWUSR;
    check(apply_metadata(file_.get(), permissions, Fidelity::best_effort));
}

void HistoryWriter::add(std::string_view status, const std::optional<Entry>& before,
                        const std::optional<Entry>& after, bool accepted) {
    JsonObject json(std::move(buffer_));
    write_record({generation_, time_, std::string(status), before, after, accepted}, json);
    buffer_ = json.text("algorithm", algorithms_)
                  .text("base", base_)
                  .number("version", history_version)
                  .close();
    if ((buffer_ += '\n').size() >= 256 * kib) flush();
}

void HistoryWriter::flush() {
    if (buffer_.empty()) return;
    if (!file_) open_for_appending();
    check(write_all(file_.get(), bytes_of(buffer_)));
    extent_.bytes += buffer_.size();
    buffer_.clear();
}

HistoryExtent HistoryWriter::commit() {
    flush();
    if (file_ && retry([&] { return fsync(file_.get()); }) != 0) check(Error::last());
    if (file_) check(file_.close());
    if (is_new_) sync_folder_of(path_);
    if (extent_.since == generation_) extent_.start = extent_.bytes;
    return extent_;
}

}  // namespace fhash
