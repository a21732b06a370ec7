#include "walk/tree_digest.hpp"

#include <sys/stat.h>

#include "base/path.hpp"
#include "hash/batch.hpp"
#include "pipeline/pipeline.hpp"
#include "walk/excluded_paths.hpp"
#include "walk/tree_source.hpp"

namespace fhash {
namespace {

struct Records {
    std::string bytes;
    std::vector<std::string> problems;

    std::size_t memory() const { return bytes.capacity(); }
};

void append_record(std::string& out, const Entry& entry, std::string_view path) {
    out +=
        entry.is_file() && (entry.mode.value_or(0) & S_IXUSR) != 0 ? "exec" : type_name(entry.type);
    out.append(1, ' ').append(path) += '\0';
    if (entry.is_file()) entry.checksums[0].digest.append_hex(out);
    if (entry.type == FileType::symlink) out += entry.target;
    out += '\0';
}

}  // namespace

Digest tree_digest_of_file(ReadContext& context, const Entry& file) {
    std::string record;
    append_record(record, file, ".");
    Scheduler scheduler(context.choice(*file.checksums[0].algorithm));
    return hash_one(scheduler, bytes_of(record));
}

Digest tree_digest(Executor& executor, const std::string& operand, const Algorithm& algorithm,
                   const WalkOptions& walk, const OwnFiles& own_files) {
    const Notify& notify = executor.context().notify();
    const auto real = real_path(operand);
    const auto status = real ? status_of(*real) : real.error();
    if (!status) {
        notify(Severity::error, operand + ": " + status.error().message);
        return {};
    }
    const bool is_folder = status->type == FileType::dir;
    Tree tree{.root = is_folder ? *real : std::string(parent_path(*real)),
              .checks_excludes = true,
              .reports_absence = true};
    tree.scope.paths = {is_folder ? "." : std::string(base_name(*real))};
    tree.scope.walk = walk;
    tree.own_files = own_files;
    record_excluded_paths(tree.scope, tree.root, notify);
    TreeSource source(executor, std::move(tree), notify);

    std::string bytes;
    bool is_whole = true;
    Pipeline<Entry, Records> pipeline(
        executor,
        {.request =
             [&](Entry& entry, Workspace&, ReadRequests& requests) {
                 if (entry.is_unread()) requests.push_back(request_for(entry, algorithm, false));
             },
         .conclude =
             [&](Entry& entry, std::span<Ticket> reads, Records& out) {
                 if (!reads.empty()) take_result(entry, reads.front());
                 if (!entry.error.empty())
                     return out.problems.push_back(entry.location.path + ": " + entry.error);
                 append_record(out.bytes, entry, is_folder ? entry.path : ".");
             },
         .deliver =
             [&](const Records& records) {
                 bytes += records.bytes;
                 for (const std::string& problem : records.problems)
                     notify(Severity::error, problem);
                 is_whole &= records.problems.empty();
             }});
    for (Entries batch; !(batch = source.next_batch()).empty();) pipeline.submit(std::move(batch));
    pipeline.finish();
    for (const std::string& hint : source.misread_excludes()) notify(Severity::warning, hint);
    Scheduler scheduler(executor.context().choice(algorithm));
    return is_whole ? hash_one(scheduler, bytes_of(bytes)) : Digest();
}

}  // namespace fhash
