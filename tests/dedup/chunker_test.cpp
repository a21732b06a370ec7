#include "dedup/chunker.hpp"

#include <algorithm>
#include <random>

#include "support/catch.hpp"

namespace fhash::test {
namespace {

using dedup::Chunking;
using Content = std::vector<std::uint8_t>;
using Cuts = std::vector<std::uint64_t>;

Content random_content(std::size_t size) {
    std::mt19937 random(1);
    Content content(size);
    for (std::uint8_t& byte : content) byte = static_cast<std::uint8_t>(random());
    return content;
}

Content with_zeros(Content content, Range range) {
    std::fill_n(&content[range.begin], range.size(), 0);
    return content;
}

Content repeating(std::size_t period, std::size_t size) {
    Content content = random_content(size);
    for (std::size_t i = period; i < size; ++i) content[i] = content[i - period];
    return content;
}

/// Chunks each segment from a copy of just its context. With `holes`, a context of zeros is passed
/// as a hole. Each segment's chunks must start where those of the one before ended.
Cuts cuts_in_segments(const Chunking& chunking, const Content& content, std::uint64_t segment_size,
                      bool holes = false) {
    const std::uint64_t size = content.size();
    Cuts all{0};
    for (std::uint64_t begin = 0; begin < size; begin += segment_size) {
        const Range segment{begin, std::min(begin + segment_size, size)};
        const Range context = chunking.context(segment, size);
        REQUIRE(context.end <= size);
        const Content copy(content.data() + context.begin, content.data() + context.end);
        const bool is_hole = holes && copy == Content(copy.size());
        const Cuts cuts = chunking.cuts({context, is_hole ? nullptr : copy.data()}, segment, size);
        REQUIRE(!cuts.empty());
        if (cuts.size() == 1) continue;  // no chunk begins in this segment
        REQUIRE(cuts.front() == all.back());
        REQUIRE(cuts.back() <= context.end);
        all.insert(all.end(), cuts.begin() + 1, cuts.end());
    }
    return all;
}

Cuts cuts_of(const Chunking& chunking, const Content& content) {
    return cuts_in_segments(chunking, content, content.size());
}

}  // namespace

TEST_CASE("cuts are the same under any segmentation, and with holes for zeros") {
    const Content noise = random_content(150'001);
    const std::pair<const char*, Content> contents[] = {
        {"random", noise},
        {"zeros", Content(noise.size())},
        {"a hole at the start", with_zeros(noise, {0, 70'001})},
        {"a hole in the middle", with_zeros(noise, {20'003, 120'000})},
        {"a hole at the end", with_zeros(noise, {65'536, noise.size()})},
        {"a short period", repeating(100, noise.size())},
        {"shorter than the gear hash", random_content(63)},
        {"one byte", random_content(1)},
    };
    const Chunking chunkings[] = {{512}, {1000}, {64 * kib}, {512, true}, {1500, true}};
    for (const auto& [name, content] : contents) {
        for (const Chunking& chunking : chunkings) {
            INFO(name << ", " << chunking.name());
            const Cuts whole = cuts_of(chunking, content);
            CHECK(whole.back() == content.size());
            std::uint64_t shortest = UINT64_MAX;
            std::uint64_t longest = 0;
            for (std::size_t i = 1; i < whole.size(); ++i) {
                shortest = std::min(shortest, whole[i] - whole[i - 1]);
                longest = std::max(longest, whole[i] - whole[i - 1]);
            }
            CHECK(shortest > 0);
            CHECK(longest <= (chunking.content_defined ? 16 * chunking.size - 1 : chunking.size));
            for (const std::uint64_t segment_size : {777, 4096, 12'001, 65'536, 150'000}) {
                INFO("segments of " << segment_size);
                CHECK(cuts_in_segments(chunking, content, segment_size) == whole);
                CHECK(cuts_in_segments(chunking, content, segment_size, true) == whole);
            }
        }
    }
}

TEST_CASE("fixed cuts, and content-defined cuts in zeros, are evenly spaced") {
    const std::tuple<Chunking, std::size_t, Cuts> cases[] = {
        {{512}, 511, {0, 511}},
        {{512}, 1024, {0, 512, 1024}},
        {{512}, 1025, {0, 512, 1024, 1025}},
        {{512, true}, 10'000, {0, 4096, 8192, 10'000}},
    };
    for (const auto& [chunking, size, cuts] : cases)
        CHECK(cuts_of(chunking, Content(size)) == cuts);
}

TEST_CASE("content-defined cuts have the stated average, and move with the content") {
    const Chunking chunking{512, true};
    Content content = random_content(512'000);
    Cuts before = cuts_of(chunking, content);
    CHECK(before.size() > 900);
    CHECK(before.size() < 1100);

    constexpr std::uint64_t shift = 37;
    content.insert(content.begin(), shift, 'x');
    const Cuts after = cuts_of(chunking, content);
    std::erase_if(before, [&](std::uint64_t cut) {
        return std::binary_search(after.begin(), after.end(), cut + shift);
    });
    CHECK(before.size() <= 5);
}

}  // namespace fhash::test
