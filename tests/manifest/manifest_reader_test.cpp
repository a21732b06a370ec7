#include "manifest/manifest_reader.hpp"

#include "manifest/entry_json.hpp"
#include "pipeline/fixtures.hpp"
#include "support/catch.hpp"
#include "support/entries.hpp"

namespace fhash::test {
namespace {

constexpr std::string_view header_members =
    R"("format":"fhash-manifest","version":1,"algorithm":"sha256",)"
    R"("created":"2026-01-02T03:04:05Z","generation":1,"root":"/t","scope":{"paths":["."]})";

// Enough to cross the blocks of both the reader and its Input.
Entries many_entries() {
    Entries entries;
    for (int i = 0; i < 1800; ++i) {
        const std::string name = "d" + std::to_string(i / 600) + '/' + std::to_string(10'000 + i);
        switch (i % 97) {
            case 1: entries.push_back(folder(name)); break;
            case 2: entries.push_back(link_to("},\n{", name)); break;
            case 3: entries.push_back(file(name + "\"\xff},\n{")); break;
            case 4: entries.push_back(marked(file(name))); break;
            case 5: entries.push_back(unreadable(file(name))); break;
            default: entries.push_back(file(name, name, i));
        }
    }
    entries[700].xattrs = {{"user.longer-than-a-block", std::string(40'000, 'v')}};
    return entries;
}

/// `separator` gives what precedes each entry but the first.
std::string text_of_entries(const Entries& entries,
                            const std::function<std::string(std::size_t)>& separator) {
    std::string text = "\"entries\":[\n";
    for (std::size_t i = 0; i < entries.size(); ++i) {
        JsonObject json;
        write_entry(entries[i], json);
        text += (i == 0 ? "" : separator(i)) + json.close();
    }
    return text + "\n],\"count\":" + std::to_string(entries.size());
}

std::string document(const std::string& entries) {
    return '{' + std::string(header_members) + ',' + entries + "}\n";
}

std::string as_written(const Entries& entries) {
    return document(text_of_entries(entries, [](std::size_t) { return ",\n"; }));
}

/// No jobs means no executor.
Entries entries_in(const std::string& text, std::size_t jobs, const Selection& selection = {}) {
    Workers workers({.jobs = jobs});
    Input input = Input::from_memory("m.json", text);
    ManifestReader reader(input, jobs == 0 ? nullptr : &workers.executor);
    reader.select(selection);
    Entries entries;
    while (auto entry = reader.next()) entries.push_back(std::move(*entry));
    return entries;
}

bool same_records(const Entries& a, const Entries& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), same_record);
}

}  // namespace

TEST_CASE("a manifest gives the same entries in any layout, on any number of threads") {
    const Entries entries = many_entries();
    const auto laid_out = [&](std::size_t period, const char* odd) {
        return text_of_entries(entries,
                               [&](std::size_t i) { return i % period == 0 ? odd : ",\n"; });
    };
    std::string broken_entry = as_written(entries);
    broken_entry.insert(broken_entry.find("\"type\"", 100'000), "\n");
    const std::map<std::string, std::string> layouts{
        {"as written", as_written(entries)},
        {"one line", document(laid_out(1, ","))},
        {"CRLF", document(laid_out(1, ",\r\n"))},
        {"some lines joined", document(laid_out(401, ","))},
        {"some lines blank", document(laid_out(555, ",\n\n"))},
        {"one entry on two lines", broken_entry},
        {"header last", '{' + laid_out(1, ",\n") + ',' + std::string(header_members) + '}'}};
    REQUIRE(as_written(entries).size() > Input::block_size);
    for (const auto& layout : layouts) {
        for (const std::size_t jobs : {0, 1, 4}) {
            CAPTURE(layout.first, jobs);
            CHECK(same_records(entries_in(layout.second, jobs), entries));
        }
        CAPTURE(layout.first);
        CHECK(same_records(entries_in(layout.second, 4, {.paths = {{"d1"}}}),
                           {entries.begin() + 600, entries.begin() + 1200}));
    }
}

TEST_CASE("a manifest may end anywhere in a block") {
    Entries entries;
    // Lines of about 4 KiB, so that a few of them fill a block.
    for (int count = 0; count < 20; ++count) {
        for (const std::size_t jobs : {0, 3}) {
            CAPTURE(count, jobs);
            CHECK(same_records(entries_in(as_written(entries), jobs), entries));
        }
        entries.push_back(link_to(std::string(4000, 't'), std::to_string(100 + count)));
    }
}

TEST_CASE("an entry that is repeated is refused, at the edge of a block too") {
    Entries entries;
    for (int i = 0; i < 20; ++i)
        entries.push_back(link_to(std::string(4000, 't'), std::to_string(100 + i)));
    for (std::size_t i = 1; i < entries.size(); ++i) {
        Entries repeated = entries;
        repeated[i] = repeated[i - 1];
        const auto failure = [&](std::size_t jobs) {
            return failure_of([&] { entries_in(as_written(repeated), jobs); });
        };
        CAPTURE(i);
        CHECK(contains(failure(0), repeated[i].path + " is repeated or out of order"));
        CHECK(failure(3) == failure(0));
    }
}

}  // namespace fhash::test
