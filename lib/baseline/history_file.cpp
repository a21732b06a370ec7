#include "baseline/history_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/listing.hpp"
#include "manifest/entry_json.hpp"
#include "pipeline/read_now.hpp"
#include "text/json_fields.hpp"

namespace fhash {

std::string HistoryFile::name() const {
    return fmt::format("{:06}-{}-{}.jsonl", generation, digest.hex(), size);
}

std::optional<HistoryFile> HistoryFile::named(std::string_view name) {
    std::string_view rest = name;
    const HistoryFile file{parse_number<std::uint64_t>(take_until(rest, "-")).value_or(0),
                           Digest::from_hex(take_until(rest, "-")).value_or(Digest()),
                           parse_number<std::uint64_t>(take_until(rest, ".")).value_or(0)};
    return file.name() == name && file.digest.size() == sha256().digest_size ? std::optional(file)
                                                                             : std::nullopt;
}

HistoryFile HistoryFile::of(const std::string& path, std::uint64_t generation) {
    ReadContext context({.jobs = 1}, say_nothing);  // this is no part of what a run has read
    const ReadResult read = read_now(context, {.location = {path}, .algorithms = sha256()});
    if (read.error) throw Failure(path, *read.error);
    return {generation, read.checksums[0].digest, read.status.value_or(FileStatus()).size};
}

std::vector<HistoryFile> HistoryFile::all_in(const std::string& folder) {
    const auto opened = Fd::open(folder, O_RDONLY | O_DIRECTORY);
    const auto listing = opened ? Listing::read(opened->get()) : opened.error();
    std::vector<HistoryFile> files;
    for (std::size_t i = 0; listing && i < listing->size(); ++i) {
        if (const auto file = named((*listing)[i].text)) files.push_back(*file);
    }
    std::stable_sort(files.begin(), files.end(), [](const HistoryFile& a, const HistoryFile& b) {
        return a.generation < b.generation;
    });
    return files;
}

Entry HistoryFile::entry(const std::string& folder) const {
    return {.path = join_path(folder, name()),
            .size = size,
            .checksums = {sha256(), digest},
            .location = Location::below(folder, name())};
}

HistoryRecord read_record(std::string_view line) {
    Input input = Input::from_memory("", line);
    JsonStream stream(input);
    const nlohmann::json json = JsonFields::parse(stream.value(3 * limits::line_length), stream);
    const JsonFields fields(json, stream);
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

std::string record_line(const HistoryRecord& record, const AlgorithmList& algorithms) {
    JsonObject json;
    write_record(record, json);
    return json.text("algorithm", algorithms.names())
        .text("base", record.base_created.to_seconds())
        .line();
}

}  // namespace fhash
