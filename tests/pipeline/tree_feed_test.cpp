// Tree hashes take no lane, so they have ways of their own through a FileFeed.
#include "pipeline/file_feed.hpp"
#include "pipeline/fixtures.hpp"
#include "support/catch.hpp"
#include "support/oracle.hpp"

namespace fhash::test {
namespace {

/// Puts the windows end to end, and notes if one does not begin where the last ended.
class Copy final : public WindowSink {
public:
    void begin(std::uint64_t /*size*/) override { content.clear(); }
    void take(const Window& window) override {
        in_order &= window.range.begin == content.size();
        if (window.data != nullptr) content += text_of(window.bytes());
        content.resize(window.range.end);
    }

    std::string content;
    bool in_order = true;
};

ReadResult result_of(const ReadRequest& request, IoMethod io) {
    Workers workers({.jobs = 2, .io = io});
    ReadResult result;
    Pipeline<int, Delivered<int>> pipeline(
        workers.executor,
        {.request = [&](int, Workspace&, ReadRequests& requests) { requests.push_back(request); },
         .conclude = [&](int, std::span<Ticket> reads,
                         Delivered<int>&) { result = reads[0].result; },
         .deliver = [](const Delivered<int>&) {}});
    pipeline.add(0);
    pipeline.finish();
    return result;
}

}  // namespace

TEST_CASE("a tree hash keeps to a prefix, and a sink beside it sees every window in order") {
    std::mt19937_64 random(1);
    std::string content(text_of(random_bytes(random, 200 * kib)));
    const ScratchFile file(content);
    file.write_at(2 * mib + 100, "after a hole");
    content.resize(2 * mib + 100);
    content += "after a hole";
    const Algorithm& blake3 = algorithm_named("blake3");

    for (const std::size_t prefix :
         {0 * kib, kib, 5 * kib + 1, 130 * kib, 2 * mib + 105, 3 * mib}) {
        const std::string part = content.substr(0, prefix);
        const Checksums expected(blake3, reference_blake3(bytes_of(part)));
        for (const IoMethod io : {IoMethod::read, IoMethod::mmap}) {
            CAPTURE(prefix, io);
            ReadRequest request{
                .location = file.location(), .algorithms = blake3, .prefix = prefix};
            CHECK(result_of(request, io).checksums == expected);
            const auto copy = std::make_shared<Copy>();
            request.sink = copy;
            CHECK(result_of(request, io).checksums == expected);
            CHECK((copy->in_order && copy->content == part));
        }
    }
}

}  // namespace fhash::test
