#include "pipeline/stability.hpp"

#include "pipeline/fixtures.hpp"
#include "support/catch.hpp"
#include "support/entries.hpp"
#include "support/oracle.hpp"

namespace fhash::test {
namespace {

using Outcome = StabilityCheck::Outcome;

Timestamp at(std::uint32_t milliseconds) {
    return {1000 + milliseconds / 1000, milliseconds % 1000 * 1'000'000};
}

FileStatus written_at(std::uint32_t milliseconds) { return {.size = 1, .ctime = at(milliseconds)}; }

Pass pass_of(const std::string& content) { return {checksums_of(content), content.size()}; }

// The clock is asked in the course of each pass, which makes it the place to play the writer.
std::function<void()> on_clock;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

ReadResult read_while(const ScratchFile& file, IoMethod io, std::function<void()> write) {
    on_clock = std::move(write);
    Workers workers({.jobs = 1, .io = io, .now = [] {
                         on_clock();
                         return Timestamp{Timestamp::now().seconds + 60};
                     }});
    ReadResult result;
    Pipeline<int, Delivered<int>> pipeline(
        workers.executor,
        {.request = [&](int, Workspace&, ReadRequests& out) { out.push_back(file.request()); },
         .conclude = [&](int, std::span<Ticket> reads,
                         Delivered<int>&) { result = reads.front().result; },
         .deliver = [](Delivered<int>&) {}});
    pipeline.add(0);
    pipeline.finish();
    return result;
}

}  // namespace

TEST_CASE("a pass counts once no write can have gone unnoticed") {
    struct Step {
        Pass pass;
        std::uint32_t ctime;
        std::uint32_t now;
    };
    struct Case {
        const char* name;
        std::uint32_t ctime;
        std::uint32_t began;
        std::vector<Step> steps;  // all but the last lead to another pass
        Outcome outcome = Outcome::stable;
    };
    const Pass a = pass_of("a");
    const Pass b = pass_of("b");
    const Pass poisoned{.checksums = a.checksums, .bytes = 1, .intact = false};
    const std::vector<Case> cases{
        {"old", 1, 500, {{a, 1, 501}}},
        {"stamped by a clock far ahead", 9001, 500, {{a, 9001, 501}}},
        {"fresh, and two passes agree", 1, 2, {{a, 1, 3}, {a, 1, 4}}},
        {"fresh, and rewritten within the tick", 1, 2, {{a, 1, 3}, {b, 1, 4}, {b, 1, 5}}},
        {"fresh, and the first pass outlasts the tick", 1, 2, {{a, 1, 500}, {b, 1, 999}}},
        {"written during the pass", 1, 500, {{a, 501, 600}, {b, 501, 700}}},
        {"a torn pass confirms nothing", 1, 500, {{a, 501, 502}, {a, 501, 503}, {a, 501, 504}}},
        {"a poisoned mapping", 1, 500, {{poisoned, 1, 501}, {a, 1, 502}}},
        {"made up on each read", 1, 2, {{pass_of("one"), 1, 3}, {pass_of("two"), 1, 4}}},
        {"never still",
         1,
         500,
         {{a, 501, 502}, {a, 503, 504}, {a, 505, 506}, {a, 507, 508}},
         Outcome::keeps_changing},
    };
    for (const Case& row : cases) {
        INFO(row.name);
        StabilityCheck check(written_at(row.ctime), at(row.began));
        for (const Step& step : row.steps) {
            CHECK(check.after_pass(step.pass, written_at(step.ctime), at(step.now)) ==
                  (&step == &row.steps.back() ? row.outcome : Outcome::read_again));
            CHECK(check.pause() == Seconds(0));
        }
    }
}

TEST_CASE("a tick of whole seconds is waited out") {
    // FAT keeps only even seconds.
    for (const auto& [ctime, tick] : {std::pair(0U, 2.0), std::pair(1000U, 1.0)}) {
        const FileStatus status = written_at(ctime);
        StabilityCheck check(status, at(ctime + 100));
        CHECK(check.after_pass(pass_of("a"), status, at(ctime + 500)) == Outcome::read_again);
        CHECK(check.pause().count() >= tick - 0.5);
        CHECK(check.pause().count() < tick);
        CHECK(check.after_pass(pass_of("b"), status, at(ctime + 2600)) == Outcome::stable);
        CHECK_FALSE(ctime_predates(status, at(ctime + 2000)));
        CHECK(ctime_predates(status, at(ctime + 4000)));
    }
}

TEST_CASE("only a big file that is fresh is worth a pause") {
    FileStatus status = written_at(100);
    CHECK(pause_that_spares_a_pass(status, at(110)) == Seconds(0));
    status.size = gib;
    CHECK(pause_that_spares_a_pass(status, at(110)) == rest_of_tick(status, at(110)));
    CHECK(pause_that_spares_a_pass(status, at(110)) > Seconds(0));
    CHECK(pause_that_spares_a_pass(status, at(200)) == Seconds(0));
}

TEST_CASE("a real file that changes is read again, or else is an error") {
    for (const IoMethod io : {IoMethod::read, IoMethod::mmap}) {
        for (const std::size_t size : {100, 700'000}) {
            CAPTURE(io, size);
            std::string content(size, 'a');
            const ScratchFile file(content);
            const auto grow = [&] {
                file.write_at(content.size(), "b");
                content += 'b';
            };
            // The second look at the clock follows the status from which the first pass starts.
            int looks = 0;
            const ReadResult settled = read_while(file, io, [&] {
                if (++looks == 2) grow();
            });
            REQUIRE(settled.checksums.size() == 1);
            CHECK(content.size() == size + 1);
            CHECK(settled.checksums[0].digest == openssl_digest(sha256(), bytes_of(content)));
            CHECK(settled.status.value_or(FileStatus()).size == content.size());

            const ReadResult restless = read_while(file, io, grow);
            CHECK(restless.checksums.empty());
            CHECK(contains(restless.error.value_or(Error()).message, "kept changing"));
        }
    }
}

}  // namespace fhash::test
