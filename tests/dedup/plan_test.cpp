#include "dedup/plan.hpp"

#include "dedup/fake_files.hpp"
#include "support/catch.hpp"

namespace fhash::test {
namespace {

using namespace dedup;
using Lines = std::vector<std::string>;

constexpr std::uint64_t file_size = 100;

/// Each action as "b<a 100", then its number of runs if above one, then any status and reason.
Lines actions_of(const Plan& plan, const FileList& files) {
    Lines lines;
    for (const Action& action : plan.actions) {
        std::string line = files.path(action.target) + "<" + files.path(action.source) + " " +
                           std::to_string(action.bytes);
        if (action.runs != 1) line += " x" + std::to_string(action.runs);
        if (action.status == Action::Status::done) line += " done";
        if (action.status == Action::Status::skipped) line += " skipped: ";
        if (action.status == Action::Status::failed) line += " failed: ";
        lines.push_back(line + action.reason);
    }
    return lines;
}

Runs steps_of(Plan& plan) {
    Runs steps;
    plan.steps.drain([&](std::span<const DuplicateRun> block) {
        for (const DuplicateRun& step : block)
            steps.push_back({step.target, step.source, step.length});
    });
    return steps;
}

template <class Case>
void check_plan(Planner&& planner, const FileList& files, const Case& expected) {
    Plan plan = std::move(planner).finish();
    CHECK(actions_of(plan, files) == expected.actions);
    CHECK(steps_of(plan) == expected.steps);
    CHECK(plan.errors == expected.errors);
}

// Device numbers.
enum : std::uint8_t { btrfs, subvolume, xfs, ext4, unreadable };

VolumeMap all_volumes() {
    return {{btrfs, Volume{10, true}},
            {subvolume, Volume{10, true}},
            {xfs, Volume{20, true}},
            {ext4, Volume{30, false}},
            {unreadable, Error{0, "gone"}}};
}

}  // namespace

TEST_CASE("the plan for hard links") {
    struct Spec {
        Attributes attributes;
        std::uint32_t links = 1;
        Result<std::size_t> names = std::size_t{1};
        bool on_overlay = false;
        FileType type = FileType::file;
        bool is_protected = false;
    };
    struct Case {
        const char* name;
        std::vector<Spec> copies;
        Lines actions;
        Runs steps;
        Lines errors;
    };
    const Spec plain;
    const Spec other_mode{{.mode = 0600}};
    const Case cases[] = {
        {"the first copy is kept",
         {plain, plain, plain},
         {"b<a 100", "c<a 100"},
         {{100, 0, 100}, {200, 0, 100}}},
        {"each set of attributes keeps a copy",
         {plain, other_mode, other_mode, plain},
         {"b<a 100 skipped: differs in mode", "c<b 100", "d<a 100"},
         {{200, 100, 100}, {300, 0, 100}}},
        {"every difference is named",
         {plain, {{0, 1, 1, 1, {{"user.x", "y"}}}}},
         {"b<a 100 skipped: differs in owner, group, mode, xattrs"}},
        {"a difference is from the first copy on the same device",
         {plain, {{.device = 1}}, {{.device = 1, .uid = 1}}},
         {"b<a 100 skipped: on another file system", "c<b 100 skipped: differs in owner"}},
        {"only the target's links must all be in the scan",
         {{.links = 2}, {.links = 2}, {.links = 2, .names = std::size_t{2}}},
         {"b<a 100 skipped: has hard links outside the scan", "c<a 100"},
         {{200, 0, 100}}},
        {"names that cannot be counted",
         {plain, {.names = Error{0, "gone"}}},
         {"b<a 100 failed: gone"},
         {},
         {"b: cannot link to a: gone"}},
        {"overlayfs",
         {{.on_overlay = true}, {.on_overlay = true}},
         {"b<a 100 skipped: on overlayfs, where linking can lose writes or use more space"}},
        {"a block device as the target",
         {plain, {.type = FileType::block_device}},
         {"b<a 100 skipped: block devices are never changed"}},
        {"a block device as the source",
         {{.type = FileType::block_device}, plain},
         {"b<a 100 skipped: block devices are never changed"}},
        {"another mount", {plain, {{.mount = 1}}}, {"b<a 100 skipped: on another mount"}},
        {"protected copies stay, and the first of them is the source",
         {plain, {.is_protected = true}, {.is_protected = true}},
         {"a<b 100"},
         {{0, 100, 100}}},
        {"one copy is left", {plain}},
        {"no copy is left"},
    };
    for (const Case& test : cases) {
        INFO(test.name);
        std::vector<File> files = files_of_size(test.copies.size(), file_size);
        std::vector<LinkFacts> facts;
        for (std::size_t i = 0; i < files.size(); ++i) {
            const Spec& spec = test.copies[i];
            files[i].status.links = spec.links;
            files[i].status.type = spec.type;
            files[i].is_protected = spec.is_protected;
            facts.push_back({i, spec.attributes, spec.names, spec.on_overlay});
        }
        Scratch scratch(mib);
        const FileList list = list_of(files);
        Planner planner(list, {Method::hardlink}, scratch);
        planner.add_hard_links(facts);
        check_plan(std::move(planner), list, test);
    }
}

TEST_CASE("the plan for reflinks of whole files") {
    struct Spec {
        std::uint64_t device = btrfs;
        Footprint footprint{file_size, file_size};
        bool is_protected = false;
        bool is_nocow = false;
    };
    struct Case {
        const char* name;
        std::vector<Spec> copies;
        Lines actions;
        Runs steps;
        Lines errors;
        std::uint64_t min_run = 0;
    };
    const auto shared_at = [](std::uint32_t place) { return Spec{btrfs, {file_size, 0, place}}; };
    const Spec plain;
    const Case cases[] = {
        {"the first copy is kept", {plain, plain}, {"b<a 100"}, {{100, 0, 100}}},
        {"a shared copy is kept instead", {plain, shared_at(1)}, {"a<b 100"}, {{0, 100, 100}}},
        {"already reflinked", {shared_at(1), shared_at(1)}},
        {"two sets of reflinks are merged",
         {shared_at(1), shared_at(1), shared_at(3)},
         {"c<a 100"},
         {{200, 0, 100}}},
        {"only holes", {{btrfs, {}}, {btrfs, {}}}},
        {"subvolumes are one file system", {plain, {subvolume}}, {"b<a 100"}, {{100, 0, 100}}},
        {"each file system keeps a copy",
         {plain, {xfs}, {xfs}},
         {"b<a 100 skipped: on another file system", "c<b 100"},
         {{200, 100, 100}}},
        {"one error for a file system without reflinks",
         {{ext4}, {ext4}, {ext4}},
         {"b<a 100 failed: this file system cannot share extents",
          "c<a 100 failed: this file system cannot share extents"},
         {},
         {"b: this file system cannot share extents; reflinks need one such as XFS or btrfs"}},
        {"an unknown file system",
         {plain, {unreadable}, plain},
         {"c<a 100"},
         {{200, 0, 100}},
         {"b: gone"}},
        {"protected copies stay, even before a shared one",
         {shared_at(1), {.is_protected = true}, {.is_protected = true}},
         {"a<b 100"},
         {{0, 100, 100}}},
        {"files without copy on write join only each other",
         {{.is_nocow = true}, plain, {.is_nocow = true}, plain},
         {"b<a 100 skipped: only one of them has the attribute C (no copy on write)", "c<a 100",
          "d<b 100"},
         {{300, 100, 100}, {200, 0, 100}}},
        {"as long as --min-run", {plain, plain}, {"b<a 100"}, {{100, 0, 100}}, {}, 100},
        {"shorter than --min-run", {plain, plain}, {}, {}, {}, 101},
    };
    for (const Case& test : cases) {
        INFO(test.name);
        std::vector<File> files = files_of_size(test.copies.size(), file_size);
        Group group{.size = file_size};
        for (std::size_t i = 0; i < files.size(); ++i) {
            files[i].status.id.device = test.copies[i].device;
            group.copies.push_back({i, test.copies[i].footprint, test.copies[i].is_protected,
                                    test.copies[i].is_nocow});
        }
        Scratch scratch(mib);
        const FileList list = list_of(files);
        Planner planner(list, {Method::reflink, test.min_run}, scratch);
        planner.add_reflinks(group, all_volumes());
        check_plan(std::move(planner), list, test);
    }
}

TEST_CASE("the plan for runs of chunks") {
    struct Case {
        const char* name;
        Runs runs;
        Lines actions;
        Runs steps;
        Lines errors;
    };
    std::vector<File> files = files_of_size(5, file_size);
    files[3].status.id.device = xfs;
    files[4].status.id.device = unreadable;
    const Case cases[] = {
        {"actions are summed and sorted, but steps keep their order",
         {{200, 100, 10}, {210, 0, 20}, {250, 150, 30}},
         {"c<a 20", "c<b 40 x2"},
         {{200, 100, 10}, {210, 0, 20}, {250, 150, 30}}},
        {"a pair whose runs come apart is one action",
         {{100, 0, 10}, {200, 0, 10}, {150, 50, 10}},
         {"b<a 20 x2", "c<a 10"},
         {{100, 0, 10}, {200, 0, 10}, {150, 50, 10}}},
        {"within one file", {{50, 0, 50}}, {"a<a 50"}, {{50, 0, 50}}},
        {"a short run is not counted", {{100, 0, 9}, {120, 20, 10}}, {"b<a 10"}, {{120, 20, 10}}},
        {"across file systems",
         {{300, 0, 10}, {320, 20, 10}},
         {"d<a 20 x2 skipped: on another file system"}},
        {"one error for each pair of files",
         {{0, 400, 10}, {400, 0, 10}, {420, 20, 10}},
         {"a<e 10 failed: gone", "e<a 20 x2 failed: gone"},
         {},
         {"a: cannot share with e: gone", "e: cannot share with a: gone"}},
    };
    for (const Case& test : cases) {
        INFO(test.name);
        Scratch scratch(mib);
        const FileList list = list_of(files);
        Planner planner(list, {Method::reflink, 10}, scratch);
        for (const auto& [target, source, length] : test.runs)
            planner.add_reflink({target, source, length}, all_volumes());
        check_plan(std::move(planner), list, test);
    }
}

TEST_CASE("the plan for moves") {
    struct Case {
        std::optional<Obstacle> obstacle;
        Lines actions;
        Runs steps;
        Lines errors;
    };
    const Case cases[] = {
        {std::nullopt, {"b<a 100"}, {{100, 0, 100}}},
        {Obstacle{"odd"}, {"b<a 100 skipped: odd"}},
        {Obstacle{"taken", true},
         {"b<a 100 failed: taken"},
         {},
         {"b: cannot move this copy of a: taken"}},
    };
    for (const Case& test : cases) {
        const FileList list = list_of(files_of_size(2, file_size));
        Scratch scratch(mib);
        Planner planner(list, {Method::move}, scratch);
        planner.add_move(1, 0, test.obstacle);
        check_plan(std::move(planner), list, test);
    }
}

TEST_CASE("a plan's steps spill when they exceed the memory limit") {
    const FileList files = list_of(files_of_size(2, mib));
    const VolumeMap volumes = all_volumes();
    Scratch scratch(16 * kib);
    Planner planner(files, {}, scratch);
    Runs runs;
    for (std::uint64_t i = 0; i < 10'000; ++i) {
        runs.push_back({mib + 2 * i, i, 1});
        planner.add_reflink({mib + 2 * i, i, 1}, volumes);
    }
    Plan plan = std::move(planner).finish();
    CHECK(scratch.bytes_written() >= runs.size() * sizeof(DuplicateRun) - 16 * kib);
    CHECK(actions_of(plan, files) == Lines{"b<a 10000 x10000"});
    CHECK((steps_of(plan) == runs));
}

}  // namespace fhash::test
