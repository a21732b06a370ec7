// A damaged checksum line must not pass for a comment or a heading, nor a comment for damage.
#include "lists/list_reader.hpp"
#include "lists/summary.hpp"
#include "support/catch.hpp"

namespace fhash::test {
namespace {

struct LineForm {
    std::string heading;
    std::string pattern;  // the name is "@"

    std::string line(std::string_view name) const {
        std::string text = with_digests(pattern);
        return text.replace(text.find('@'), 1, name);
    }
};

const std::vector<LineForm> plain_forms = {
    {"", "<32>  @\n"},           {"", "SHA256 (@) = <32>\n"},
    {"", "SHA2-256(@)= <32>\n"}, {"", "q6urq6urq6urq6urq6urq6urq6urq6urq6urq6urq6s=  @\n"},
    {"", "sha256:<32>  @\n"},    {"", "<8>  @\n"},
};
const LineForm hashdeep_form{"%%%% HASHDEEP-1.0\n%%%% size,sha256,filename\n", "1,<32>,@\n"};
const LineForm padded_form{"", "         1  <32>  @\n"};

std::vector<LineForm> all_forms() {
    std::vector<LineForm> forms = {
        hashdeep_form,
        padded_form,
        {"", "DIST @ 1 SHA256 <32>\n"},
        {"\"Algorithm\",\"Hash\",\"Path\"\n", "\"SHA256\",\"<32>\",\"@\"\n"},
        {"Algorithm Hash Path\n", "SHA256  <32>  @\n"},
        {"Origin: Debian\nMD5Sum:\nSHA256:\n", " <32> 1 @\n"}};
    forms.insert(forms.end(), plain_forms.begin(), plain_forms.end());
    return forms;
}

struct ListReading {
    std::string names;  // "[a][b]"
    std::string errors;
    std::string notes;
};

ListReading reading_of(std::initializer_list<std::string> parts) {
    std::string text;
    for (const std::string& part : parts) text += with_digests(part);
    UNSCOPED_INFO(text);
    ListReading reading;
    Input input = Input::from_memory("list", text);
    const Notify notify = [&](Severity severity, const std::string& message) {
        (severity == Severity::error ? reading.errors : reading.notes) += message;
    };
    reading.errors += failure_of([&] {
        ListReader reader(input, nullptr, notify);
        while (const auto file = reader.next()) reading.names += '[' + file->path + ']';
    });
    return reading;
}

bool lists(const ListReading& reading, std::string_view names) {
    return reading.names == names && reading.errors.empty();
}

}  // namespace

TEST_CASE("a line whose first byte became a comment's mark is an error") {
    for (const LineForm& form : all_forms()) {
        const std::string a = form.line("a");
        const std::string b = form.line("b");
        CHECK(lists(reading_of({form.heading, a, b}), "[a][b]"));
        for (const std::string mark : {"#", ";"}) {
            // With "#" for its padding, that line is the same as one that was commented out.
            const bool is_comment = form.pattern == padded_form.pattern && mark == "#";
            for (const ListReading& reading : {reading_of({form.heading, a, mark, b.substr(1)}),
                                               reading_of({form.heading, mark, a.substr(1), b})})
                CHECK(contains(is_comment ? reading.notes : reading.errors, "list: line "));
        }
    }
}

TEST_CASE("a line that was commented out gets a note") {
    for (const LineForm& form : all_forms()) {
        for (const char* mark : {"#", "# "}) {
            const auto reading = reading_of({form.heading, form.line("a"), mark, form.line("b")});
            CHECK(lists(reading, "[a]"));
            CHECK(contains(reading.notes, "is a comment, so the digest in it is not checked"));
        }
    }
}

TEST_CASE("a comment that lost its line break is an error") {
    for (const LineForm& form : plain_forms) {
        for (const char* comment : {"# made by me", "# in 2026", "; made by me."}) {
            CHECK(contains(reading_of({comment, form.line("b"), form.line("a")}).errors,
                           "line 1: a checksum line has run into this comment"));
        }
    }
    const auto reading = reading_of({hashdeep_form.heading, "## $ hashdeep a,b\n## ",
                                     hashdeep_form.line("b"), hashdeep_form.line("a")});
    CHECK(contains(reading.errors, "line 4: a checksum line has run into"));
}

TEST_CASE("ordinary comments pass") {
    for (const char* comment :
         {"# commit <20>", "#commit: <20>", "#built from <20> on Monday",
          "# https://example.org/commit/<20>  (main)", "# source (git) = <20>",
          "# Key fingerprint: <4> <4> <4> <4> <4> <4> <4> <4>", "; built from <20>",
          "# Signed with 0x1234567890ABCDEF  release key", "# v1.2-g<20>  built today",
          "# image@sha256:<32>  base", "#v1.2 20240101", "#Checksums:", "#",
          "#GPG key: 2D711642 B726B044 01627CA9 FBAC32F5 C8530FB1 903CC4DB 02258717 921A4881"})
        CHECK(lists(reading_of({comment, "\n<32>  a\n", comment, "\n<32>  b\n", comment, "\n"}),
                    "[a][b]"));
}

TEST_CASE("a damaged line is no heading") {
    for (const char* text :
         {"Origin: Debian\nSHA256: <32> 1 b\nSHA256:\n <32> 1 a\n", "SHA256 (a) = <32>\nSHA256\n",
          "SHA256 (a) = <32>\nXXH\nXXH64 (b) = <8>\n", "SHA256\nSHA256 (a) = <32>\n"})
        CHECK(contains(reading_of({text}).errors, "list: line "));
    CHECK(lists(reading_of({"SHA256\n\n<32>  a\nSHA256:\nSHA256 (b) = <32>\n"}), "[a][b]"));
    CHECK(lists(reading_of({"Origin: Debian\nMD5Sum:\nSHA256:\n <32> 1 a\nSHA512:\n"}), "[a]"));
}

}  // namespace fhash::test
