#include "lists/mhl_records.hpp"
#include "support/catch.hpp"

namespace fhash::test {
namespace {

MhlRecord mhl_record(const std::string& path, char content, const std::string& previous = "",
                     bool failed = false) {
    const Checksum checksum{&algorithm_named("xxh64"), Digest(bytes_of(std::string(8, content)))};
    return {.file = {.path = path, .checksums = {checksum}},
            .previous_path = previous,
            .failed = failed};
}

/// Each file as its path, "=" and its content.
std::string outcome_of(const std::vector<std::vector<MhlRecord>>& generations,
                       MhlView view = MhlView::expected) {
    MhlRecords records;
    for (const auto& generation : generations) {
        records.begin_manifest("manifest");
        for (const MhlRecord& record : generation) records.add(record);
    }
    MhlHistory history;
    records.finish(history, view, say_nothing);
    std::string text;
    for (const Catalog::Reader next = history.files.open(); const auto file = next();)
        text += file->path + '=' + text_of(file->checksums[0].digest.bytes())[0] + ' ';
    return text;
}

}  // namespace

TEST_CASE("a C4 id is a SHA-512 in base 58") {
    // What ascmhl records for an empty file.
    const std::string id =
        "c459dsjfscH38cYeXXYogktxf4Cd9ibshE3BHUo6a58hBXmRQdZrAkZzsWcbWtDg5oQstpDuni4Hirj75GEmTc1sF"
        "T";
    Input empty = Input::from_memory("empty", "");
    const Digest digest = c4_of(empty);
    CHECK(mhl_digest_text({&c4_algorithm(), digest}) == id);
    CHECK(parse_c4(id) == digest);
    CHECK(parse_c4("c4" + std::string(88, '1')) == Digest(bytes_of(std::string(64, '\0'))));
    CHECK(!parse_c4("c4" + std::string(88, 'z')));
    CHECK(!parse_c4("c4" + std::string(88, '0')));
    CHECK(!parse_c4(id.substr(0, 89)));
}

TEST_CASE("in an MHL history, the first digest that did not fail counts") {
    const std::vector<std::vector<MhlRecord>> generations{
        {mhl_record("a", '1'), mhl_record("b", '2')},
        {mhl_record("a", 'x', "", true), mhl_record("b", 'y', "", true)},
        {mhl_record("a", 'z')}};
    CHECK(outcome_of(generations) == "a=1 b=2 ");
    CHECK(outcome_of(generations, MhlView::last_seen) == "a=1 b=y ");
}

TEST_CASE("in an MHL history, a renamed file keeps its first digest") {
    CHECK(outcome_of(
              {{mhl_record("a", '1')}, {mhl_record("b", 'x', "a")}, {mhl_record("c", 'y', "b")}}) ==
          "c=1 ");
    // Its old name is free for another.
    CHECK(outcome_of({{mhl_record("a", '1')}, {mhl_record("b", '1', "a"), mhl_record("a", '2')}}) ==
          "a=2 b=1 ");
    // Two swap their names, and one goes there and back.
    CHECK(outcome_of({{mhl_record("a", '1'), mhl_record("b", '2')},
                      {mhl_record("a", 'x', "b"), mhl_record("b", 'y', "a")}}) == "a=2 b=1 ");
    CHECK(outcome_of(
              {{mhl_record("a", '1')}, {mhl_record("b", 'x', "a")}, {mhl_record("a", 'y', "b")}}) ==
          "a=1 ");
}

}  // namespace fhash::test
