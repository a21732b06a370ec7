#include "dedup/footprint.hpp"

#include "support/catch.hpp"

namespace fhash::test {

using dedup::Footprint;
using dedup::footprint_of;
using Extents = std::vector<Extent>;

TEST_CASE("a footprint counts the stored and the unshared bytes within its range") {
    struct Case {
        const char* name;
        Extents extents;
        std::uint64_t stored;
        std::uint64_t own;
        bool has_place;
    };
    const Case cases[] = {
        {"a hole", {}, 0, 0, false},
        {"extents that only touch it", {{{0, 100}, 1000, true}, {{200, 300}, 5000}}, 0, 0, false},
        {"unshared, and longer", {{{0, 300}, 1000}}, 100, 100, false},
        {"shared, and longer", {{{0, 300}, 1000, true}}, 100, 0, true},
        {"shared at an unknown address", {{{0, 300}, 0, true}}, 100, 0, false},
        {"shared around a hole", {{{90, 110}, 1000, true}, {{180, 210}, 5000, true}}, 30, 0, true},
        {"shared, then not", {{{100, 130}, 1000, true}, {{130, 200}, 5000}}, 100, 70, false},
        {"unshared, then shared", {{{100, 130}, 1000}, {{130, 200}, 5000, true}}, 100, 30, false},
    };
    for (const Case& test : cases) {
        INFO(test.name);
        const Footprint footprint = footprint_of(test.extents, {100, 200});
        CHECK(footprint.stored == test.stored);
        CHECK(footprint.own == test.own);
        CHECK((footprint.place != 0) == test.has_place);
    }
}

TEST_CASE("ranges have the same place if they use the same blocks in the same way") {
    struct Case {
        const char* name;
        Extents extents;
        Range range;
        bool same;
    };
    const std::uint32_t place = footprint_of(Extents{{{0, 100}, 1000, true}}, {0, 100}).place;
    const Case cases[] = {
        {"at another file offset", {{{500, 600}, 1000, true}}, {500, 600}, true},
        {"within a longer extent", {{{0, 900}, 800, true}}, {200, 300}, true},
        {"split in two", {{{0, 40}, 1000, true}, {{40, 100}, 1040, true}}, {0, 100}, true},
        {"other blocks", {{{0, 100}, 2000, true}}, {0, 100}, false},
        {"partly other blocks", {{{0, 40}, 1000, true}, {{40, 100}, 2040, true}}, {0, 100}, false},
        {"after a hole", {{{10, 100}, 1000, true}}, {0, 100}, false},
    };
    for (const Case& test : cases) {
        INFO(test.name);
        CHECK((footprint_of(test.extents, test.range).place == place) == test.same);
    }
}

TEST_CASE("a compressed extent is one place, whichever part of it a range uses") {
    const auto at = [](std::uint64_t address, Range range) {
        return footprint_of(Extents{{{0, 900}, address, true, true}}, range).place;
    };
    CHECK(at(1000, {0, 100}) == at(1000, {500, 600}));
    CHECK(at(1000, {100, 200}) != at(1100, {0, 100}));
    CHECK(footprint_of(Extents{{{0, 900}, 1000, false, true}}, {0, 100}).owns_compressed);
    CHECK(!footprint_of(Extents{{{0, 900}, 1000, true, true}}, {0, 100}).owns_compressed);
}

TEST_CASE("a copy is stored apart if it has unshared bytes or another known place") {
    const std::tuple<Footprint, std::uint32_t, bool> cases[] = {
        {{100, 1, 0}, 0, true},  {{100, 0, 3}, 5, true},  {{100, 0, 3}, 0, true},
        {{100, 0, 3}, 3, false}, {{100, 0, 0}, 3, false}, {{0, 0, 0}, 0, false},
    };
    for (const auto& [copy, kept_place, apart] : cases) {
        INFO("own " << copy.own << ", place " << copy.place << ", kept " << kept_place);
        CHECK(dedup::is_stored_apart(copy, kept_place) == apart);
    }
}

}  // namespace fhash::test
