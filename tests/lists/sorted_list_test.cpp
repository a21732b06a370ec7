#include "lists/sorted_list.hpp"

#include <random>

#include "support/catch.hpp"

namespace fhash::test {
namespace {

Checksum filled_checksum(const char* name, char byte) {
    const Algorithm& algorithm = algorithm_named(name);
    return {&algorithm, Digest(bytes_of(std::string(algorithm.digest_size, byte)))};
}

}  // namespace

TEST_CASE("a list is sorted by its paths' bytes and united, under any memory limit") {
    std::vector<std::string> paths{"a", "a/b", "a.b", "a\1", "\xff", std::string(70'000, 'x')};
    for (int i = 0; i < 2000; ++i) paths.push_back("d/" + std::to_string(i));
    for (const std::uint64_t memory : {std::uint64_t{0}, std::uint64_t{64 * mib}}) {
        std::shuffle(paths.begin(), paths.end(), std::mt19937(1));
        ListSorter sorter(memory);
        for (const std::string& path : paths)
            sorter.add({.path = path, .checksums = {filled_checksum("md5", path.back())}});
        for (const std::string& path : paths)
            sorter.add({path, path.size(), {filled_checksum("sha256", '\0')}});
        const auto sorted = sorter.finish("list");
        CHECK(sorted->shared_algorithms().size() == 2);

        std::vector<std::string> found;
        sorted->for_each([&](const Listed& file) {
            found.push_back(file.path);
            REQUIRE(file.size == file.path.size());
            REQUIRE(*file.checksum_by(algorithm_named("md5")) ==
                    filled_checksum("md5", file.path.back()));
        });
        std::sort(paths.begin(), paths.end());
        CHECK((found == paths));
    }
}

TEST_CASE("a path that is listed with two contents is refused") {
    ListSorter sorter;
    for (const char byte : {'x', 'y'})
        sorter.add({.path = "a", .checksums = {filled_checksum("md5", byte)}});
    CHECK_THROWS_AS(sorter.finish("list"), Failure);
}

}  // namespace fhash::test
