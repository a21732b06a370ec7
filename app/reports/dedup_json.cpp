#include "app/reports/dedup_report.hpp"
#include "dedup/move.hpp"
#include "text/json_object.hpp"

namespace fhash::app {
namespace {

/// Prints one item at a time, as there may be millions.
class StreamedArray {
public:
    StreamedArray(std::string_view key, Console& console) : console_(console) {
        console.print(",\"" + std::string(key) + "\":[");
    }

    void add(const JsonObject& item) {
        console_.print(std::exchange(separator_, ",") + item.str());
    }
    void close() { console_.print("]"); }

private:
    Console& console_;
    const char* separator_ = "";
};

JsonObject json_of(const dedup::Group& group, const dedup::FileList& files) {
    std::vector<std::string> paths;
    paths.reserve(group.copies.size());
    for (const dedup::Copy& copy : group.copies) paths.push_back(files.path(copy.file));
    return JsonObject()
        .hex("digest", dedup::unpacked(group.digest))
        .number("size", group.size)
        .names("paths", paths);
}

JsonObject json_of(const dedup::FolderMatch& match) {
    const bool is_equal = match.relation == dedup::FolderMatch::Relation::equal;
    return JsonObject()
        .number("bytes", match.bytes)
        .number("files", match.files)
        .text("relation", is_equal ? "equal" : "contained")
        .names("paths", match.paths);
}

JsonObject json_of(const dedup::ChunkTotals& totals) {
    return JsonObject()
        .text("chunk", totals.chunking.name())
        .number("chunks", totals.chunks)
        .number("unique_chunks", totals.unique_chunks)
        .number("unique_bytes", totals.unique_bytes)
        .number("duplicate_bytes", totals.duplicate_bytes)
        .number("zero_bytes", totals.zero_bytes)
        .number("reclaimable_bytes", totals.reclaimable_bytes);
}

JsonObject json_of(const dedup::Action& action, const dedup::PlanOptions& options,
                   const dedup::FileList& files) {
    const std::string path = files.path(action.target);
    JsonObject json;
    json.name("path", path)
        .name("source", files.path(action.source))
        .number("bytes", action.bytes)
        .text("status", name_of(action.status));
    if (!action.reason.empty()) {
        json.text("reason", action.reason);
    } else if (options.method == dedup::Method::move) {
        json.name("to", dedup::place_below(options.destination, path).path);
    }
    return json;
}

}  // namespace

void print_dedup_json(const dedup::Report& report, Console& console) {
    JsonObject json;
    json.number("files", report.file_count).number("bytes", report.bytes);
    if (report.groups) {
        json.number("duplicate_bytes", report.groups->totals().duplicate_bytes)
            .number("reclaimable_bytes", report.reclaimable_bytes);
    }
    if (report.outcome && report.outcome->freed_bytes)
        json.number("freed_bytes", *report.outcome->freed_bytes);
    console.print(json.opening());
    if (report.folders) {
        StreamedArray array("folders", console);
        for (const dedup::FolderMatch& match : report.folders->matches) array.add(json_of(match));
        array.close();
    }
    if (report.groups) {
        StreamedArray array("groups", console);
        report.groups->for_each(
            [&](const dedup::Group& group) { array.add(json_of(group, report.files)); });
        array.close();
    }
    if (!report.chunkings.empty()) {
        StreamedArray array("chunkings", console);
        for (const dedup::ChunkTotals& totals : report.chunkings) array.add(json_of(totals));
        array.close();
    }
    if (report.outcome) {
        StreamedArray array("actions", console);
        for (const dedup::Action& action : report.outcome->actions)
            array.add(json_of(action, report.outcome->options, report.files));
        array.close();
    }
    if (report.outcome && report.outcome->options.method == dedup::Method::move) {
        StreamedArray array("left", console);
        for (const auto& [reason, left] : report.outcome->skipped())
            array.add(JsonObject()
                          .text("reason", reason)
                          .number("files", left.files)
                          .number("bytes", left.bytes));
        array.close();
    }
    console.print("}\n");
}

}  // namespace fhash::app
