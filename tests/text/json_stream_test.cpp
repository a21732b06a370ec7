#include "text/json_stream.hpp"

#include "support/catch.hpp"

namespace fhash::test {
namespace {

/// The members of an object, each as "KEY=VALUE;".
std::string members_of(const std::string& document, std::size_t limit = limits::line_length) {
    Input input = Input::from_memory("json", document);
    JsonStream stream(input);
    std::string members;
    stream.expect('{');
    for (bool first = true; stream.next_item('}', first); first = false) {
        members += stream.key() + '=';
        members.append(stream.value(limit)) += ';';
    }
    stream.expect_end();
    return members;
}

/// `document` after so much space that its byte `at` is the first of the second block.
std::string split_at(std::size_t at, const std::string& document) {
    return std::string(Input::block_size - at, ' ') + document;
}

}  // namespace

TEST_CASE("a block may end at any byte of any JSON token") {
    const std::pair<std::string, std::string> cases[] = {
        {R"({"a":-1.5e+3,"b":0})", "a=-1.5e+3;b=0;"},
        {R"({"a":true,"b":false ,"c":null})", "a=true;b=false;c=null;"},
        {R"({"a":"\"}\\","b":""})", R"(a="\"}\\";b="";)"},
        {R"({"\u00e9\"":"\ud83d\udc1f"})", "\xc3\xa9\"=\"\\ud83d\\udc1f\";"},
        {"{\"\xf0\x9f\x90\x9f\":1}", "\xf0\x9f\x90\x9f=1;"},
        {R"({"a":[{"b":"]"},[]]})", R"(a=[{"b":"]"},[]];)"},
        {"{\r\n\"a\"\t: {} \n}\n", "a={};"},
    };
    for (const auto& row : cases) {
        for (std::size_t at = 0; at <= row.first.size(); ++at) {
            CAPTURE(row.first, at);
            CHECK(members_of(split_at(at, row.first)) == row.second);
        }
    }
}

TEST_CASE("a JSON value may span several blocks, up to its limit") {
    const std::string value = '"' + std::string(2 * Input::block_size, 'x') + '"';
    const std::string document = "{\"a\":" + value + '}';
    CHECK((members_of(document, value.size()) == "a=" + value + ';'));
    CHECK(contains(failure_of([&] { members_of(document, value.size() - 1); }), "longer than"));
}

TEST_CASE("every prefix of a JSON document is reported as cut short") {
    const std::string document = R"({"a":[1,"\""],"b":true})";
    for (std::size_t size = 0; size < document.size(); ++size) {
        const std::string prefix = document.substr(0, size);
        CAPTURE(prefix);
        CHECK(contains(failure_of([&] { members_of(prefix); }), "cut short"));
        CHECK(contains(failure_of([&] { members_of(split_at(size, prefix)); }), "cut short"));
    }
}

TEST_CASE("malformed JSON is refused with its position") {
    using namespace std::string_literals;
    const std::pair<std::string, std::string> cases[] = {
        {"[]", "line 1, byte 0: expected '{'"},
        {"{\n\"a\" 1}", "line 2, byte 6: expected ':'"},
        {"{\"a\":[\n\n] \"b\":2}", "line 3, byte 10: expected ','"},
        {"{1 :2}", "expected a key"},
        {R"({"a":1,})", "expected a key"},
        {"{\"a\":1\0}"s, "NUL"},
        {"{} x", "more follows"},
        {split_at(1, "{\n\"a\" 1}"), "line 2, byte " + std::to_string(Input::block_size + 5)},
    };
    for (const auto& row : cases) {
        const std::string failure = failure_of([&] { members_of(row.first); });
        CAPTURE(failure, row.second);
        CHECK(contains(failure, row.second));
    }
}

TEST_CASE("the depth of a JSON value is limited") {
    const auto failure_at = [](std::size_t depth) {
        const std::string value = std::string(depth, '[') + std::string(depth, ']');
        return failure_of([&] { members_of(split_at(depth / 2, "{\"a\":" + value + '}')); });
    };
    CHECK(failure_at(limits::json_depth).empty());
    CHECK(contains(failure_at(limits::json_depth + 1), "nested deeper"));
}

}  // namespace fhash::test
