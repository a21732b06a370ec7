#include "app/reports/next_step.hpp"

#include "support/catch.hpp"

namespace fhash::app {
namespace {

constexpr std::array signs_of_damage{
    Finding::damaged_parity, Finding::missing,    Finding::unreadable,
    Finding::held_new_file,  Finding::held_edit,  Finding::recorded_corruption,
    Finding::beyond_parity,  Finding::corruption, Finding::damaged_manifest};

std::string command_for(Finding finding, CheckedTree tree = {}) {
    tree.manifest = "m.json";
    tree.root = "/t";
    return next_step(finding, "a", tree).command.text();
}

}  // namespace

TEST_CASE("damage is repaired from parity, or else from a copy") {
    CHECK(command_for(Finding::corruption, {.has_parity = true}) == "fhash repair m.json");
    CHECK(command_for(Finding::corruption) == "fhash repair m.json --from COPY");
    CHECK(command_for(Finding::beyond_parity, {.has_parity = true}) ==
          "fhash repair m.json --from COPY");
    CHECK(command_for(Finding::missing, {.copy = "/b"}) ==
          "fhash repair m.json --restore missing --from /b");
    CHECK(command_for(Finding::held_edit, {.has_parity = true}) ==
          "fhash repair m.json --restore modified --only /t/a");
    CHECK(command_for(Finding::corruption,
                      {.other_root = "b", .pubkey = "k.pub", .state = "s", .has_parity = true}) ==
          "fhash repair m.json --root b --pubkey k.pub --state s");
}

TEST_CASE("only changes that were all seen, in the original tree, lead to an update") {
    CHECK(command_for(Finding::none).empty());
    CHECK(command_for(Finding::edit) == "fhash update m.json");
    CHECK(command_for(Finding::change, {.is_partial = true}) == "fhash update m.json -n");
    CHECK(command_for(Finding::change, {.is_copy = true}).empty());
    CHECK(command_for(Finding::edit, {.other_root = "b", .copy = "/t", .is_copy = true}) ==
          "fhash repair m.json --root b --restore modified --from /t");
    for (const Finding finding : signs_of_damage)
        CHECK(command_for(finding).find("update") == std::string::npos);
}

TEST_CASE("a signed manifest is checked with its key, and its changes are reviewed") {
    CHECK(command_for(Finding::corruption, {.is_signed = true}) ==
          "fhash verify m.json --pubkey KEY.pub");
    CHECK(command_for(Finding::edit, {.pubkey = "k.pub", .is_signed = true}) ==
          "fhash verify m.json --pubkey k.pub --json >review.jsonl");
}

TEST_CASE("nothing on a watched system is repaired before somebody has looked") {
    for (const Finding finding : signs_of_damage)
        CHECK(command_for(finding, {.is_system = true, .has_parity = true}).find("repair") ==
              std::string::npos);
}

}  // namespace fhash::app
