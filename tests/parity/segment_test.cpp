#include "parity/segment.hpp"

#include <random>

#include "support/catch.hpp"

namespace fhash::test {
namespace {

using namespace parity;

std::string noise(std::size_t size, std::mt19937& random) {
    std::string text(size, '\0');
    for (char& byte : text) byte = static_cast<char>(random());
    return text;
}

std::string stored_as(const Layout& layout, const std::string& content, std::size_t piece) {
    SegmentEncoder encoder(layout);
    for (std::size_t at = 0; at < content.size(); at += piece)
        encoder.add(&bytes_of(content)[at], std::min(piece, content.size() - at));
    return std::move(encoder).finish();
}

Segment encoded(const std::string& content, ParityShare share, std::size_t piece) {
    const Layout layout = segments_of(content.size(), share).front();
    return {layout, stored_as(layout, content, piece)};
}

bool mend(const Segment& segment, std::string& content) {
    std::vector<std::size_t> lost;
    for (std::size_t i = 0; i < segment.layout().data_blocks(); ++i) {
        const Range block = segment.layout().block(i);
        if (!segment.fits(i, bytes_of(content).subspan(block.begin, block.size())))
            lost.push_back(i);
    }
    if (!segment.can_recover(lost)) return false;
    segment.recover(
        lost,
        [&](std::uint64_t at, std::span<std::uint8_t> into) {
            std::copy_n(&content[at], into.size(), into.begin());
        },
        [&](std::uint64_t at, Bytes bytes) { content.replace(at, bytes.size(), text_of(bytes)); });
    return true;
}

}  // namespace

TEST_CASE("parity keeps its promises of room and of reach at every size and share") {
    for (const int hundredths :
         {50, 51, 99, 100, 149, 150, 199, 200, 201, 250, 333, 500, 1000, 2500, 5000}) {
        const ParityShare share{static_cast<std::uint16_t>(hundredths)};
        std::uint64_t broken = 0;
        for (std::uint64_t size = 1; size < 2 * gib;
             size += std::min<std::uint64_t>(1 + size / 301, size < 9 * mib ? kib : gib)) {
            constexpr std::uint64_t in_a_pack = 100;
            bool holds = stored_size(size, share) + in_a_pack <= share.of(size) + size / 200 + 4608;
            for (const Layout& layout : segments_of(size, share)) {
                const std::uint64_t run = share.of(layout.range.size()) * 9 / 10;
                const std::uint64_t reached =
                    std::max((run + layout.block_size - 1) / layout.block_size + 1,
                             std::uint64_t{4096} / layout.block_size);
                holds &= layout.parity_blocks() >= std::min(reached, layout.data_blocks()) &&
                         layout.stripes() + layout.rows <= 255 &&
                         layout.rows >=
                             std::min<std::size_t>({4, hundredths / 50U, layout.data_blocks()});
                // Store::has() and Record::segment() count on these.
                const Layout first = layout_of(layout.range, share, 1);
                holds &= first.rows == layout.rows
                             ? first.groups == layout.groups
                             : size < 8 * mib && first.parity_blocks() < layout.parity_blocks();
            }
            if (!holds) broken = size;
        }
        CAPTURE(hundredths);
        CHECK(broken == 0);
    }
}

TEST_CASE("a segment survives the longest run wherever it lies, and no longer one") {
    if (!is_supported()) FHASH_SKIP("built without ISA-L");
    std::mt19937 random(1);
    for (const std::size_t size : {1, 63, 1024, 1025, 4097, 70'001, 300'000, 4'200'001}) {
        const std::string good = noise(size, random);
        const Segment segment = encoded(good, {200}, 1 + random() % 9000);
        const Layout& layout = segment.layout();
        CAPTURE(size);
        CHECK(segment.is_intact());
        const std::size_t run =
            std::min(size, (layout.parity_blocks() - 1) * layout.block_size + 1);
        for (const std::size_t at : {std::size_t{0}, random() % (size - run + 1), size - run}) {
            std::string content = std::string(good).replace(at, run, noise(run, random));
            CHECK(mend(segment, content));
            CHECK((content == good));
        }
        std::string ruined = noise(size, random);
        CHECK(mend(segment, ruined) == (size <= 4 * kib));
    }
}

TEST_CASE(
    "each version mends as many blocks of one group as it has rows, also without its header") {
    if (!is_supported()) FHASH_SKIP("built without ISA-L");
    std::mt19937 random(3);
    const std::string good = noise(4'551'321, random);
    const Range whole{0, good.size()};
    for (const auto& [version, rows] : {std::pair(1, 2U), {2, 4U}}) {
        const Layout layout = layout_of(whole, {200}, version);
        std::string stored = stored_as(layout, good, mib);
        stored.resize(stored_size(good.size(), {200}));
        for (const bool has_header : {true, false}) {
            CAPTURE(version, has_header);
            if (!has_header) stored.replace(0, Layout::header_size, Layout::header_size, '\0');
            const Segment segment = Segment::read(whole, {200}, stored);
            CHECK(segment.layout().rows == rows);
            CHECK(segment.is_intact() == has_header);
            std::string content = good;
            for (std::size_t row = 0; row < rows; ++row)
                content.replace(row * layout.stripe_size(), 100, noise(100, random));
            CHECK(mend(segment, content));
            CHECK((content == good));
        }
    }
}

TEST_CASE("a block's check tells its one flipped bit") {
    if (!is_supported()) FHASH_SKIP("built without ISA-L");
    std::mt19937 random(2);
    const std::string good = noise(1024, random);
    const Segment segment = encoded(good, {200}, 1024);
    for (const std::size_t bit : {0, 7, 4321, 8191}) {
        std::string content = good;
        writable_bytes_of(content)[bit / 8] ^= static_cast<std::uint8_t>(1U << bit % 8);
        CHECK(segment.flip_back(0, writable_bytes_of(content)));
        CHECK((content == good));
    }
}

TEST_CASE("shares are read as people type them") {
    for (const auto& [typed, shown] : {std::pair("2%", "2%"),
                                       {"2", "2%"},
                                       {"0.5%", "0.5%"},
                                       {"2,25 %", "2.25%"},
                                       {"10%", "10%"},
                                       {"0", "0%"}})
        CHECK(ParityShare::parse(typed)->text() == shown);
    for (const char* typed : {"", "%", "0.1%", "51%", "-2", "2.125", "two", "258"})
        CHECK(!ParityShare::parse(typed));
}

}  // namespace fhash::test
