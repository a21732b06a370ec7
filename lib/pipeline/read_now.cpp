#include "pipeline/read_now.hpp"

#include "pipeline/file_feed.hpp"
#include "pipeline/pipeline.hpp"

namespace fhash {

ReadResult read_now(ReadContext& context, ReadRequest request) {
    Ticket ticket{.request = std::move(request)};
    Resolver resolver;
    Schedulers schedulers(context);
    FileFeed feed(context);
    if (!feed.open(ticket, resolver, false)) return std::move(ticket.result);
    feed.prefetch(context.window_size(1));
    do {
        feed.run(schedulers);
    } while (!feed.conclude());
    return std::move(ticket.result);
}

Pass hash_stream(ReadContext& context, Schedulers& schedulers, const ByteStream& stream,
                 std::uint64_t size, const AlgorithmList& algorithms) {
    Ticket ticket;
    ticket.request.location.part = std::make_shared<const FilePart>(FilePart{.size = size});
    ticket.request.algorithms = algorithms;
    return FileFeed(context).read_stream(ticket, stream, schedulers);
}

ReadResult read_expecting(Executor& executor, Location location, const Checksums& content) {
    ReadRequest request{.location = std::move(location),
                        .algorithms = content.algorithms(),
                        .expected = ExpectedContent::of(content)};
    if (!request.expected) return read_now(executor.context(), std::move(request));
    using Results = Delivered<ReadResult>;
    ReadResult result;
    Pipeline<ReadRequest, Results> pipeline(
        executor, {.request = [](ReadRequest& file, Workspace&,
                                 ReadRequests& requests) { requests.push_back(file); },
                   .conclude = [](ReadRequest&, std::span<Ticket> reads,
                                  Results& out) { out.push_back(std::move(reads[0].result)); },
                   .deliver =
                       [&](Results& results) {
                           if (!results.empty()) result = std::move(results[0]);
                       }});
    pipeline.add(std::move(request));
    pipeline.finish();
    return result;
}

}  // namespace fhash
