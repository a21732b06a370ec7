// The memory limit decides what goes to the temporary file, and must change no result.
#include <map>
#include <random>

#include "dedup/chunk_index.hpp"
#include "dedup/fake_files.hpp"
#include "support/catch.hpp"

namespace fhash::test {
namespace {

using namespace dedup;

constexpr std::uint64_t ample = 64 * mib;
constexpr std::array<std::uint64_t, 4> memory_limits{0, 16 * kib, 100 * kib, ample};

Runs merged(const Runs& matches, const std::vector<File>& files, Scratch& scratch,
            std::uint64_t memory) {
    DuplicateRuns runs(scratch, memory);
    for (const auto& [target, source, length] : matches) runs.add({target, source, length});
    Runs found;
    runs.drain_runs(list_of(files), [&](const DuplicateRun& run) {
        found.push_back({run.target, run.source, run.length});
    });
    return found;
}

}  // namespace

TEST_CASE("a list of files merges routes under any memory limit") {
    for (const std::uint64_t memory : memory_limits) {
        INFO(memory << " bytes");
        FileList files(memory);
        for (std::uint64_t i = 0; i < 3000; ++i)
            files.add({{"dir/" + std::to_string(i), 4}, {.size = i + 1}, {}, i == 2000});
        files.merge(2, 2000, true);
        files.merge(0, 1, false);
        files.finish_merging();
        files.set_recorded(2, {1, 2, 3, 4});

        REQUIRE(files.size() == 2998);
        CHECK(files.path(1) == "dir/2");
        CHECK(files[1].is_protected);
        CHECK(files.other_names(0).empty());
        REQUIRE(files.other_names(1).size() == 1);
        CHECK(files.other_names(1)[0].path == "dir/2000");
        CHECK(files.other_names(1)[0].followed == 4);
        CHECK(!files[1].recorded);
        CHECK((files[2].recorded == Sha256{1, 2, 3, 4}));
        CHECK(files[2].position == 1 + 3);
        CHECK(files.file_at(3) == 1);
        CHECK(files.file_at(4) == 2);
        CHECK(files[2997].status.size == 3000);
        CHECK(files.size_of(2997) == 3000);
    }
}

TEST_CASE("the index pairs each chunk with the kept copy under any memory limit") {
    constexpr std::uint64_t none = UINT64_MAX;
    // Every seventh chunk replaces the kept copy, as one that is already shared does.
    const auto takes_over = [](const Chunk& chunk) { return chunk.position % 7 == 0; };
    std::mt19937 random(1);
    std::vector<Chunk> chunks(30'000);
    std::vector<std::uint64_t> expected;
    std::map<std::array<std::uint64_t, 4>, std::uint64_t> model;
    for (Chunk& chunk : chunks) {
        chunk.position = expected.size();
        chunk.key.words[random() % 4] = 1 + random() % 5000;
        const auto [kept, is_new] = model.try_emplace(chunk.key.words, chunk.position);
        expected.push_back(is_new ? none : kept->second);
        if (takes_over(chunk)) kept->second = chunk.position;
    }
    // At the lowest limit, the partitions overflow too.
    REQUIRE(model.size() > 256 * (fan_out + 1));

    for (const std::uint64_t memory : memory_limits) {
        INFO(memory << " bytes");
        Scratch scratch(memory);
        std::vector<std::uint64_t> found(chunks.size());
        std::size_t calls = 0;
        ChunkIndex index(scratch, memory, [&](const Chunk& chunk, KeptChunk* kept) {
            ++calls;
            found[chunk.position] = kept != nullptr ? kept->position : none;
            if (kept != nullptr && takes_over(chunk)) kept->position = chunk.position;
        });
        index.add(std::span(chunks).first(1001));
        index.add(std::span(chunks).subspan(1001));
        index.finish();
        CHECK(calls == chunks.size());
        CHECK((found == expected));
        CHECK((scratch.bytes_written() == 0) == (memory == ample));
    }
}

TEST_CASE("adjacent matches are merged into runs") {
    const std::tuple<const char*, Runs, Runs> cases[] = {
        {"no matches", {}, {}},
        {"in any order", {{120, 20, 5}, {100, 0, 10}, {110, 10, 10}}, {{100, 0, 25}}},
        {"a gap in the target", {{100, 0, 10}, {120, 10, 10}}, {{100, 0, 10}, {120, 10, 10}}},
        {"a gap in the source", {{100, 0, 10}, {110, 20, 10}}, {{100, 0, 10}, {110, 20, 10}}},
        {"two target files", {{190, 0, 10}, {200, 10, 10}}, {{190, 0, 10}, {200, 10, 10}}},
        {"two source files", {{200, 90, 10}, {210, 100, 10}}, {{200, 90, 10}, {210, 100, 10}}},
        {"never into overlapping ranges",
         {{20, 0, 10}, {30, 10, 10}, {40, 20, 10}},
         {{20, 0, 20}, {40, 20, 10}}},
        {"zeros, at any length", {{0, 0, 10}, {10, 10, 10}, {20, 20, 10}}, {{0, 0, 30}}},
        {"a source after its target", {{0, 280, 10}, {10, 290, 10}}, {{0, 280, 20}}},
    };
    const std::vector<File> files = files_of_size(3, 100);
    for (const auto& [name, matches, runs] : cases) {
        for (const std::uint64_t memory : memory_limits) {
            INFO(name << ", in " << memory << " bytes");
            Scratch scratch(memory);
            CHECK(merged(matches, files, scratch, memory) == runs);
        }
    }
}

TEST_CASE("many shuffled matches give the same runs under any memory limit") {
    constexpr std::uint64_t chunk = 512;
    constexpr std::uint64_t size = 16 * mib;
    std::mt19937 random(1);
    Runs runs;
    Runs matches;
    for (std::uint64_t offset = 0; offset < size / 2; offset += runs.back()[2] + chunk) {
        runs.push_back({size + offset, offset, (1 + random() % 20) * chunk});
        for (std::uint64_t at = offset; at < offset + runs.back()[2]; at += chunk)
            matches.push_back({size + at, at, chunk});
    }
    std::shuffle(matches.begin(), matches.end(), random);
    for (const std::uint64_t memory : memory_limits) {
        INFO(memory << " bytes");
        Scratch scratch(memory);
        CHECK((merged(matches, files_of_size(2, size), scratch, memory) == runs));
        CHECK((scratch.bytes_written() == 0) == (memory == ample));
    }
}

}  // namespace fhash::test
