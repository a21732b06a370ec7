#include "compare/log_records.hpp"

#include "support/catch.hpp"

namespace fhash::test {

TEST_CASE("a copy's name passes only to younger members of its own family") {
    struct Records final : EntrySource {
        Entries next_batch() override { return {}; }
        void scan_records(const std::function<void(const Entry&)>& visit) override {
            std::int64_t written = 9;
            for (const char* path : {"a", "a.1", "a.2.gz", "a.3.gz", "b", "sub/a"})
                visit({.path = path, .mtime = Timestamp{written--}});
        }
    } records;
    LogRecords logs;
    logs.load(records, Rules({"/** growing"}, ""));
    const auto younger = [&](std::string_view copy, std::optional<Timestamp> written) {
        std::string names;
        for (const Entry* member : logs.younger_than(copy, written)) names += member->path + ' ';
        return names;
    };
    CHECK(younger("a.2.gz", Timestamp{7}) == "a a.1 ");
    CHECK(younger("a.1", Timestamp{99}) == "a ");
    CHECK(younger("a.old", std::nullopt) == "a a.1 a.2.gz a.3.gz ");
    CHECK(younger("a", Timestamp{0}).empty());
}

}  // namespace fhash::test
