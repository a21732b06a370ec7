#include "source/fixture.hpp"
#include "source/list_operand.hpp"

namespace fhash::test {
namespace {

std::vector<std::string> paths_given_by(EntrySource& source) {
    std::vector<std::string> paths;
    for (Entries batch; !(batch = source.next_batch()).empty();) {
        for (Entry& entry : batch) paths.push_back(std::move(entry.path));
    }
    return paths;
}

}  // namespace

TEST_CASE_METHOD(OperandFixture, "an operand's kind depends on what the command can use") {
    using enum Operand::Kind;
    using Folders = OperandOptions::Folders;
    using Bags = OperandOptions::Bags;
    const auto kind = [&](const char* name, const OperandOptions& options) {
        return open_operand(executor, at(name), options)->kind();
    };
    scratch.write("tree/a", "abc");
    scratch.write("list", md5_lines({"a"}));
    make_bag("bag", "a");
    CHECK_THROWS_AS(kind("tree", {Folders::as_manifest}), Failure);
    record("tree", "tree/manifest.json");

    CHECK(kind("tree", {}) == folder);
    CHECK(kind("tree", {Folders::as_manifest, Bags::as_manifests}) == manifest);
    CHECK(kind("tree/manifest.json", {}) == manifest);
    CHECK(kind("list", {Folders::as_manifest}) == list);
    CHECK(kind("bag", {}) == folder);
    CHECK(kind("bag", {Folders::as_manifest, Bags::as_manifests}) == bag);
    CHECK(open_operand(executor, at("bag"), {.bags = Bags::as_payload})->is_on_disk());
    CHECK(!open_operand(executor, at("bag"), {.bags = Bags::as_manifests})->is_on_disk());
    CHECK_THROWS_AS(kind("absent", {}), Failure);

    scratch.write("tree/manifest.json", md5_lines({"a"}));
    CHECK_THROWS_AS(kind("tree", {Folders::as_manifest}), Failure);
}

TEST_CASE_METHOD(OperandFixture, "a list finds the same files by each way of reading it") {
    scratch.write("tree/sub/a", "abc");
    scratch.write("tree/caf\u00e9", "abc");
    record("tree", "m.json");
    const std::string cut = md5_of_abc + "  ";
    struct Row {
        std::string name;
        std::string text;
        std::string found;
        bool is_cut = false;
    };
    for (const Row& row : std::vector<Row>{
             {"L", md5_lines({"sub\\a"}), "sub/a"},
             {"L", md5_lines({"C:\\Users\\me\\sub\\a"}), "sub/a"},
             {"L", md5_lines({"sub/a "}), "sub/a"},
             {"L", md5_lines({"sub/a", "L"}), "sub/a"},
             {"L", md5_lines({at("tree/sub/a")}), "sub/a"},
             {"L", cut + "sub/a", "sub/a"},
             {"L", md5_lines({"sub/a"}) + cut + "ca", "sub/a", true},
             {"L", md5_lines({"sub/a"}) + cut + "sub", "sub/a", true},
             {"caf\u00e9.md5", md5_lines({"/build/out"}), "caf\u00e9"},
             {"caf\u00e9.md5", md5_of_abc + '\n', "caf\u00e9"},
         }) {
        INFO(row.text);
        scratch.write("tree/" + row.name, row.text);
        const auto open = [&] { return open_operand(executor, at("tree/" + row.name), {}); };
        const auto expect = [&](const std::vector<std::string>& found, const std::string& file) {
            CHECK(found == std::vector{file});
            CHECK(contains(std::exchange(messages, ""), "cut short") == row.is_cut);
        };

        const auto streamed = open();
        ListRoot root(*streamed->list(), {at("tree")}, context.notify());
        std::vector<std::string> names;
        for (ListReader reader = streamed->list()->reader(context.notify());
             auto file = reader.next();) {
            if (root.resolve(*file)) names.push_back(root.name_of(file->path));
        }
        expect(names, row.found);

        for (const char* other_name : {"tree", "m.json"}) {
            INFO("aligned with " << other_name);
            const auto list = open();
            const auto other = open_operand(executor, at(other_name), {});
            list->align_with(*other);
            expect(paths_given_by(*list->sorted_entries({}, *other)), row.found);
        }

        const auto searched = open();
        names = paths_given_by(*searched->entries({}));
        for (std::string& name : names) name = searched->place_of(name);
        expect(names, at("tree/" + row.found));
    }
}

TEST_CASE_METHOD(OperandFixture, "a name with a line of its own stands in for no other") {
    for (const auto& [kept, lost] : std::vector<std::pair<std::string, std::string>>{
             {"caf\u00e9", "cafe\u0301"}, {"sub/a", "sub\\a"}, {"b", "b "}}) {
        scratch.write(kept, "abc");
        for (const bool has_line : {false, true}) {
            scratch.write("L", md5_lines({lost, has_line ? "./" + kept : "other"}));
            const auto list = open_operand(executor, at("L"), {});
            ListRoot root(*list->list(), {scratch.path()}, say_nothing);
            CHECK(root.name_of(lost) == (has_line ? lost : kept));
        }
    }
}

TEST_CASE_METHOD(OperandFixture, "an offline list needs no file to vouch for its last line") {
    scratch.write("L", md5_of_abc + "  away");
    const auto list = open_operand(executor, at("L"), {});
    list->list()->set_offline();
    CHECK(paths_given_by(*list->entries({})) == std::vector<std::string>{"away"});
    CHECK(messages.empty());
}

}  // namespace fhash::test
