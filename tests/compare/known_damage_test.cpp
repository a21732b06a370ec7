#include "compare/known_damage.hpp"

#include "compare/judge.hpp"
#include "support/catch.hpp"
#include "support/entries.hpp"

namespace fhash::test {
namespace {

using State = KnownDamage::State;
using Rows = std::vector<std::pair<std::string, State>>;

Rows rows_of(const KnownDamage& damage) {
    Rows rows;
    damage.for_each(
        [&](const KnownDamage::Row& row) { rows.emplace_back(row.bad.path, row.state); });
    return rows;
}

struct WithRot {
    explicit WithRot(bool is_trusted = true) {
        damage.add({State::corrupt, good, rotten, {}, is_trusted});
        damage.index_paths();
        damage.take_changes();
    }

    Entry good = file("a", "one");
    Entry rotten = file("a", "onf");
    KnownDamage damage{sha256()};
};

}  // namespace

TEST_CASE_METHOD(WithRot, "rot is known under any name, but only as its own record's") {
    CHECK(damage.evidence_on(&good, file("b", "onf", 1)).is_known_rot);
    const Entry other = file("c", "two");
    CHECK_FALSE(damage.evidence_on(&other, file("c", "onf", 1)).is_known_rot);
    CHECK(damage.damage_like(file("b", "onf", 1)));
    CHECK_FALSE(damage.damage_like(file("b", "new", 1)));
}

TEST_CASE("what nothing vouches for is proof only beside a mark") {
    const WithRot known(false);
    const Evidence alone = known.damage.evidence_on(&known.good, known.rotten);
    CHECK((alone.is_alleged_rot && !alone.is_known_rot));
    const Entry record = marked(known.good);
    CHECK(known.damage.evidence_on(&record, known.rotten).is_known_rot);
}

TEST_CASE_METHOD(WithRot, "seeing the same rot again changes nothing") {
    damage.note(judge({good, rotten}, {}));
    damage.settle("a");
    CHECK_FALSE(damage.has_changed());
    CHECK(rows_of(damage) == Rows{{"a", State::corrupt}});
}

TEST_CASE_METHOD(WithRot, "mended rot stays known, and its mark then holds nothing") {
    damage.settle("a");
    damage.index_paths();
    CHECK(rows_of(damage) == Rows{{"a", State::past}});
    const Entry record = marked(good);
    CHECK(rot_or_edit(record, file("a", "new", 1),
                      damage.evidence_on(&record, file("a", "new", 1))) == ChangeKind::edit);
    CHECK(damage.evidence_on(&record, rotten).is_known_rot);
}

TEST_CASE_METHOD(WithRot, "only its own name clears a file of being rot") {
    damage.add({State::corrupt, good, file("link", "onf")});
    damage.accept(file("link", "onf"), true);
    CHECK(rows_of(damage) == Rows{{"a", State::corrupt}});
    damage.accept(rotten, false);
    CHECK(rows_of(damage) == Rows{{"a", State::past}});
    damage.accept(rotten, true);
    CHECK(rows_of(damage).empty());
}

TEST_CASE_METHOD(WithRot, "a copy neither clears nor damages the original") {
    damage.forget_paths();
    damage.settle("a");
    damage.note(judge({file("b", "two"), file("b", "twp")}, {}));
    CHECK(rows_of(damage) == Rows{{"a", State::corrupt}, {"b", State::past}});
}

}  // namespace fhash::test
