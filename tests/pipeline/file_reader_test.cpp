#include "pipeline/fixtures.hpp"
#include "support/catch.hpp"

namespace fhash::test {
namespace {

std::string content_of(const Window& window) {
    return window.data == nullptr ? std::string(window.range.size(), '\0')
                                  : std::string(text_of(window.bytes()));
}

}  // namespace

TEST_CASE("the reader gives a sparse file's content without reading its holes") {
    constexpr std::size_t size = 6 * mib + 123;
    const std::vector<std::vector<std::size_t>> layouts{
        {}, {0}, {size - 5000}, {3 * mib - 1}, {0, mib + 7, 4 * mib, size - 5000}};
    for (const auto& offsets : layouts) {
        const ScratchFile scratch;
        scratch.resize(size);
        std::string content(size, '\0');
        for (const std::size_t offset : offsets) {
            const std::string piece(5000, static_cast<char>('a' + offset % 26));
            scratch.write_at(offset, piece);
            content.replace(offset, piece.size(), piece);
        }
        const OpenFile file = Resolver().open(scratch.location()).or_fail("the scratch file");
        if (file.status.allocated > mib) FHASH_SKIP("this file system keeps no small holes");

        for (const IoMethod io : {IoMethod::read, IoMethod::mmap}) {
            CAPTURE(offsets, io);
            Workers workers({.jobs = 1, .io = io});
            FileReader reader(workers.context);
            reader.start(file, 256 * kib);
            std::string seen;
            for (Window window; (window = reader.next().or_fail("next")).range.size() > 0;) {
                CHECK(window.range.begin == seen.size());
                CHECK(window.range.begin % (4 * kib) == 0);
                seen += content_of(window);
            }
            CHECK(reader.release());
            CHECK((seen == content));
            CHECK(workers.context.bytes_done() == size);
            CHECK(workers.context.bytes_read() <= file.status.allocated);

            reader.start(file, FileReader::any_size);
            for (const Range range : {Range{4 * mib, size}, Range{0, 4 * kib},
                                      Range{2 * mib, 2 * mib + 64 * kib}, Range{0, size}}) {
                CAPTURE(range.begin, range.end);
                CHECK((content_of(reader.window(range).or_fail("window")) ==
                       content.substr(range.begin, range.size())));
            }
            CHECK(reader.release());
        }
    }
}

TEST_CASE("what was cut off a file is not taken for a hole") {
    const ScratchFile scratch("start");
    scratch.write_at(4 * mib, "end");
    const OpenFile file = Resolver().open(scratch.location()).or_fail("the scratch file");
    scratch.resize(mib);
    Workers workers({.jobs = 1, .io = IoMethod::read});
    FileReader reader(workers.context);
    reader.start(file, 0);
    CHECK_FALSE(reader.window({4 * mib, 4 * mib + 3}));
}

}  // namespace fhash::test
