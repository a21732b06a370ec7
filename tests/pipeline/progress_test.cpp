#include "pipeline/progress.hpp"

#include "support/catch.hpp"

namespace fhash {

TEST_CASE("each phase counts from nothing") {
    Progress progress;
    progress.count(70);
    CHECK(progress.phase().done == 70);
    progress.begin_phase("searching", 100);
    progress.count(30);
    CHECK(progress.phase().name == "searching");
    CHECK(progress.phase().total == 100);
    CHECK(progress.phase().done == 30);
}

TEST_CASE("a step is worth its share, however much it reads") {
    Progress progress;
    progress.begin_phase("repairing", 100);
    progress.begin_step(40, 2);
    progress.count(20);
    CHECK(progress.phase().done == 10);
    progress.count(1000);
    CHECK(progress.phase().done == 40);
    progress.begin_step(50, 2);
    progress.begin_step(10, 2);
    CHECK(progress.phase().done == 90);
}

}  // namespace fhash
