// The memory limit decides what goes to the temporary file, and must change no result.
#include <cstdlib>
#include <numeric>
#include <random>

#include "fs/byte_spool.hpp"
#include "fs/output.hpp"
#include "fs/sorter.hpp"
#include "support/catch.hpp"

namespace fhash::test {
namespace {

constexpr std::uint64_t ample_spool = 64 * mib;
constexpr std::array<std::uint64_t, 4> spool_limits{0, 16 * kib, 100 * kib, ample_spool};

}  // namespace

TEST_CASE("spools return their items in order, and can be used again") {
    for (const std::uint64_t memory : spool_limits) {
        Scratch scratch(memory);
        std::vector spools(2, Spool<std::uint64_t>(scratch));
        const std::size_t block = scratch.block_size() / sizeof(std::uint64_t);
        for (const std::size_t count :
             {20 * block + 1, std::size_t{0}, block - 1, block, 9 * block}) {
            INFO(count << " items in " << memory << " bytes");
            // Their blocks alternate in the scratch file.
            for (std::size_t i = 0; i < count; ++i) {
                spools[0].add(i);
                spools[1].add(count + i);
            }
            std::vector<std::uint64_t> found;
            for (auto& spool : spools) {
                CHECK(spool.size() == count);
                spool.drain(
                    [&](auto items) { found.insert(found.end(), items.begin(), items.end()); });
                CHECK(spool.size() == 0);
            }
            std::vector<std::uint64_t> expected(2 * count);
            std::iota(expected.begin(), expected.end(), 0);
            CHECK((found == expected));
        }
        CHECK((scratch.bytes_written() == 0) == (memory == ample_spool));
    }
}

TEST_CASE("the sorter agrees with std::sort under any memory limit, and can be used again") {
    std::mt19937_64 random(1);
    for (const std::uint64_t memory : spool_limits) {
        Scratch scratch(memory);
        Sorter<std::uint64_t> sorter(scratch, memory);
        // At the lowest limit, the first makes more runs than are merged at once.
        for (const std::size_t count : {40'000, 0, 1, 512, 513}) {
            INFO(count << " items in " << memory << " bytes");
            std::vector<std::uint64_t> expected(count);
            for (std::uint64_t& item : expected) sorter.add(item = random() % 30'000);
            std::sort(expected.begin(), expected.end());
            std::vector<std::uint64_t> first;
            std::vector<std::uint64_t> second;
            sorter.for_each([&](std::uint64_t item) { first.push_back(item); });
            sorter.drain([&](std::uint64_t item) { second.push_back(item); });
            CHECK((first == expected && second == expected));
        }
        CHECK((scratch.bytes_written() == 0) == (memory == ample_spool));
    }
}

TEST_CASE("strings can be read and overwritten across blocks, and sorted by their handles") {
    struct Handle {
        std::uint64_t offset;
        std::size_t size;
    };
    for (const std::uint64_t memory : spool_limits) {
        INFO(memory << " bytes");
        std::mt19937 random(1);
        const auto text_of_size = [&](std::size_t size) {
            std::string text(size, ' ');
            for (char& c : text) c = static_cast<char>(random());
            return text;
        };
        ByteSpool spool(memory);
        const auto get = [&](Handle at) { return std::string(spool.get(at.offset, at.size)); };
        std::vector<std::string> expected;
        std::vector<Handle> handles;
        for (std::size_t i = 0; i < 1000; ++i) {
            expected.push_back(text_of_size(random() % (i % 100 == 1 ? 150'000 : 200)));
            handles.push_back({spool.add(expected.back()), expected.back().size()});
            const std::size_t earlier = random() % handles.size();
            REQUIRE((get(handles[earlier]) == expected[earlier]));
            spool.overwrite(handles[earlier].offset,
                            expected[earlier] = text_of_size(handles[earlier].size));
            REQUIRE((get(handles[earlier]) == expected[earlier]));
        }
        CHECK((spool.bytes_spilled() == 0) == (memory == ample_spool));

        const auto by_text = [&](Handle a, Handle b) { return get(a) < get(b); };
        Sorter<Handle, decltype(by_text)> sorter(memory, by_text);
        for (const Handle handle : handles) sorter.add(handle);
        std::vector<std::string> sorted;
        sorter.drain([&](Handle handle) { sorted.push_back(get(handle)); });
        std::sort(expected.begin(), expected.end());
        CHECK((sorted == expected));
    }
}

TEST_CASE("a spool that cannot spill fails, and does not grow in memory") {
    const std::string usual = scratch_folder();
    setenv("TMPDIR", "/nowhere", 1);
    ByteSpool spool(16 * kib);
    CHECK_NOTHROW(spool.add(std::string(16 * kib, 'x')));
    CHECK_THROWS_AS(spool.add(std::string(16 * kib, 'x')), Failure);
    setenv("TMPDIR", usual.c_str(), 1);
}

}  // namespace fhash::test
