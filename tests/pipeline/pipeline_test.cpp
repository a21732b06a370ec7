#include <numeric>

#include "pipeline/fixtures.hpp"
#include "support/catch.hpp"
#include "support/oracle.hpp"

namespace fhash::test {
namespace {

using Numbers = std::vector<int>;
using NumberPipeline = Pipeline<int, Delivered<int>>;

Numbers first(int count) {
    Numbers numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

/// Item n reads the file n % 3 times, and is delivered if it gets as many right digests.
NumberPipeline::Stages reading(const ScratchFile& file, std::string_view content,
                               Numbers& delivered) {
    return {.request =
                [&](int item, Workspace&, ReadRequests& requests) {
                    requests.insert(requests.end(), item % 3, file.request());
                },
            .conclude =
                [expected = Checksums(
                     sha256(), openssl_digest(sha256(), bytes_of(content)).value_or(Digest()))](
                    int item, std::span<Ticket> reads, Delivered<int>& out) {
                    const auto is_right = [&](const Ticket& read) {
                        return read.result.checksums == expected;
                    };
                    if (std::count_if(reads.begin(), reads.end(), is_right) == item % 3)
                        out.push_back(item);
                },
            .deliver =
                [&](const Delivered<int>& items) {
                    delivered.insert(delivered.end(), items.begin(), items.end());
                }};
}

bool feed(NumberPipeline& pipeline, int count) {
    for (int item = 0; item < count; ++item) pipeline.add(item);
    return pipeline.finish();
}

}  // namespace

TEST_CASE("a pipeline delivers each item once and in order, with its own reads") {
    const ScratchFile file("content");
    for (const std::size_t jobs : {1, 2, 7}) {
        Workers workers({.jobs = jobs});
        for (const int count : {0, 1, 128, 129, 2000}) {
            CAPTURE(jobs, count);
            Numbers delivered;
            NumberPipeline pipeline(workers.executor, reading(file, "content", delivered));
            CHECK(feed(pipeline, count));
            CHECK(delivered == first(count));
        }
    }
}

TEST_CASE("the first items of a batch are delivered while a later one is being read") {
    const ScratchFile file;
    // Far more zeros than can be hashed, so this ends only if something is delivered before.
    const ScratchFile endless;
    endless.resize(std::uint64_t{1} << 40);
    for (const std::size_t jobs : {1, 3}) {
        Workers workers({.jobs = jobs});
        Numbers delivered;
        auto stages = reading(file, "", delivered);
        stages.request = [&, usual = stages.request](int item, Workspace& workspace,
                                                     ReadRequests& requests) {
            usual(item, workspace, requests);
            if (item == 5) requests.push_back(endless.request());
        };
        NumberPipeline pipeline(workers.executor, stages);
        pipeline.on_tick = [&] {
            if (delivered.size() >= 5) pipeline.stop();
        };
        CHECK_FALSE(feed(pipeline, 10));
        CHECK(delivered == first(5));
    }
}

TEST_CASE("lanes that timing the kernels adds are filled before any big file ends") {
    ReadContext context({.jobs = 1}, [](Severity, const std::string&) {});
    const KernelChoice& choice = context.choice(sha256());
    const std::size_t guessed = choice.plan().width;
    const std::array<ScratchFile, 16> files;
    for (const ScratchFile& file : files) file.resize(8 * mib);
    {
        Executor executor(context);
        Numbers delivered;
        auto stages = reading(files[0], "", delivered);
        stages.request = [&](int item, Workspace&, ReadRequests& requests) {
            requests.push_back(files[item].request());
        };
        NumberPipeline pipeline(executor, stages);
        REQUIRE(feed(pipeline, files.size()));
    }
    const KernelChoice::Plan& timed = choice.plan();
    if (timed.width != files.size() || guessed == timed.width)
        FHASH_SKIP("timing does not widen this CPU's lanes to sixteen");
    KernelUse widest;
    for (const auto& total : context.kernel_totals()) {
        if (total.kernel.name == timed.for_live_lanes[timed.width]->name) widest = total.use;
    }
    CHECK(widest.blocks > widest.steps * 15);
}

TEST_CASE("a stopped pipeline delivers nothing more") {
    const ScratchFile file;
    for (const std::size_t jobs : {1, 7}) {
        Workers workers({.jobs = jobs});
        Numbers delivered;
        auto stages = reading(file, "", delivered);
        std::function<void()> stop;
        stages.deliver = [&, usual = stages.deliver](Delivered<int>& items) {
            usual(items);
            if (!items.empty()) stop();
        };
        NumberPipeline pipeline(workers.executor, stages);
        stop = [&] { pipeline.stop(); };
        CHECK_FALSE(feed(pipeline, 2000));
        CHECK(delivered.size() <= batch_size);
        CHECK(delivered == first(static_cast<int>(delivered.size())));
        CHECK_FALSE(pipeline.failed());
    }
}

TEST_CASE("after a throw in any stage a pipeline stays failed, and its executor is usable") {
    const ScratchFile file;
    for (const std::string stage : {"make", "request", "conclude", "deliver"}) {
        for (const std::size_t jobs : {1, 2, 7}) {
            for (const int bad : {0, 500, 999}) {
                CAPTURE(stage, jobs, bad);
                Workers workers({.jobs = jobs});
                Numbers delivered;
                const auto usual = reading(file, "", delivered);
                const auto pass = [&](std::string_view here, int item) {
                    if (here == stage && item == bad) throw Failure(stage);
                };
                {
                    NumberPipeline pipeline(
                        workers.executor,
                        {.request =
                             [&](int item, Workspace& workspace, ReadRequests& requests) {
                                 pass("request", item);
                                 usual.request(item, workspace, requests);
                             },
                         .conclude =
                             [&](int item, std::span<Ticket> reads, Delivered<int>& out) {
                                 pass("conclude", item);
                                 usual.conclude(item, reads, out);
                             },
                         .deliver =
                             [&](Delivered<int>& items) {
                                 for (const int item : items) pass("deliver", item);
                                 usual.deliver(items);
                             }});
                    CHECK(failure_of([&] {
                              for (int item = 0; item < 1000; ++item) {
                                  pipeline.submit(
                                      [&pass, item] {
                                          pass("make", item);
                                          return Numbers{item};
                                      },
                                      1);
                              }
                              pipeline.finish();
                          }) == stage);
                    CHECK(pipeline.failed());
                    CHECK(failure_of([&] { pipeline.submit(Numbers{1}); }) == stage);
                    CHECK(failure_of([&] { pipeline.finish(); }) == stage);
                }
                CHECK(std::ssize(delivered) <= bad);
                CHECK(delivered == first(static_cast<int>(delivered.size())));

                delivered.clear();
                NumberPipeline next(workers.executor, usual);
                CHECK(feed(next, 10));
                CHECK(delivered == first(10));
            }
        }
    }
}

}  // namespace fhash::test
