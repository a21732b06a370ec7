#include "missing/fingerprint.hpp"

#include "base/mix.hpp"
#include "pipeline/pipeline.hpp"
#include "walk/tree_source.hpp"

namespace fhash {

void Fingerprint::add(std::string_view path, const FileStatus& status) {
    sum_ += mix(std::hash<std::string_view>()(path), status.size, status.mtime.seconds,
                status.mtime.nanoseconds);
}

Fingerprint Fingerprint::of(Executor& executor, const std::string& root, const WalkOptions& walk) {
    struct Item {
        Entry entry;
        Fingerprint own;
    };
    Fingerprint all;
    Pipeline<Item, Delivered<Fingerprint>> pipeline(
        executor,
        {.request =
             [](Item& item, Workspace& workspace, ReadRequests&) {
                 const Entry& entry = item.entry;
                 if (!entry.is_file() && entry.error.empty()) return;
                 // What cannot be examined differs from every file that was read.
                 const auto status = workspace.resolver.status(entry.location);
                 item.own.add(entry.path, status ? *status : FileStatus());
             },
         .conclude = [](Item& item, std::span<Ticket>,
                        Delivered<Fingerprint>& out) { out.push_back(Fingerprint(item.own)); },
         .deliver =
             [&](Delivered<Fingerprint>& parts) {
                 for (const Fingerprint& part : parts) all.sum_ += part.sum_;
             }});
    TreeSource source(executor, {.root = root, .scope = {.paths = {"."}, .walk = walk}},
                      say_nothing);
    for (Entries batch; !(batch = source.next_batch()).empty();)
        pipeline.submit_as_items(std::move(batch));
    pipeline.finish();
    return all;
}

}  // namespace fhash
