#include "walk/fingerprint.hpp"

#include "base/mix.hpp"
#include "pipeline/pipeline.hpp"
#include "walk/tree_source.hpp"

namespace fhash {

void Fingerprint::add(std::string_view path, const FileStatus& status) {
    // A program may write and then put the mtime back, but not the ctime.
    const std::uint64_t version =
        status.type == FileType::dir
            ? 0
            : mix(status.size, status.mtime.seconds, status.mtime.nanoseconds, status.ctime.seconds,
                  status.ctime.nanoseconds);
    sum_ += mix(std::hash<std::string_view>()(path), version);
}

Fingerprint Fingerprint::of(Executor& executor, Tree tree, Covers covers) {
    struct Item {
        Entry entry;
        Fingerprint own;
    };
    Fingerprint all;
    Pipeline<Item, Delivered<Fingerprint>> pipeline(
        executor,
        {.request =
             [covers](Item& item, Workspace& workspace, ReadRequests&) {
                 const Entry& entry = item.entry;
                 if (covers == Covers::files && !entry.is_file() && entry.error.empty()) return;
                 // What cannot be examined differs from every file that was read.
                 const auto status = workspace.resolver.status(entry.location);
                 item.own.add(entry.path, status ? *status : FileStatus());
             },
         .conclude = [](Item& item, std::span<Ticket>,
                        Delivered<Fingerprint>& out) { out.push_back(Fingerprint(item.own)); },
         .deliver =
             [&](Delivered<Fingerprint>& parts) {
                 for (const Fingerprint& part : parts) all.add(part);
             }});
    TreeSource source(executor, std::move(tree), say_nothing);
    for (Entries batch; !(batch = source.next_batch()).empty();)
        pipeline.submit_as_items(std::move(batch));
    pipeline.finish();
    return all;
}

}  // namespace fhash
