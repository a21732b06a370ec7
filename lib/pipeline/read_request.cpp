#include "pipeline/read_request.hpp"

namespace fhash {

std::shared_ptr<ExpectedContent> ExpectedContent::of(const Checksums& recorded) {
    return recorded[0].checkpoints ? std::make_shared<ExpectedContent>(ExpectedContent{recorded})
                                   : nullptr;
}

ReadRequest request_for(Entry& entry, const AlgorithmList& algorithms, bool wants_xattrs) {
    return {std::move(entry.location),
            entry.access,
            algorithms,
            wants_xattrs,
            entry.flags.has_value(),
            entry.grows ? std::optional(UINT64_MAX) : std::nullopt};
}

void take_result(Entry& entry, Ticket& read) {
    ReadResult& result = read.result;
    entry.location = std::move(read.request.location);
    if (read.request.is_stream()) {
        if (result.status && !result.error) entry.size = result.status->size;
    } else if (result.status &&
               (result.status->type == FileType::file || entry.access == Access::listed)) {
        entry.set_status(*result.status);  // the type that a walk saw gave the entry its place
    }
    if (result.error) entry.error = result.error->message;
    if (result.error && result.error->is_absence()) entry.access = Access::gone;
    entry.checksums = std::move(result.checksums);
    entry.xattrs = std::move(result.xattrs);
    if (entry.flags) entry.flags = result.flags;
}

}  // namespace fhash
