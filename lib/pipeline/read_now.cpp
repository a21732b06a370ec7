#include "pipeline/read_now.hpp"

#include "pipeline/file_feed.hpp"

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

}  // namespace fhash
