#include "fs/guarded_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace fhash::test {
namespace {

struct OldAndNew {
    OldAndNew() {
        folder.write("file", "old");
        folder.write("temporary", "new");
    }
    GuardedFile guard() const { return GuardedFile::open({folder / "file"}).or_fail("file"); }

    ScratchFolder folder;
};

int code_of(const std::optional<Error>& error) { return error ? error->code : -1; }

}  // namespace

TEST_CASE("a guarded file is replaced, unless another has been saved under its name") {
    const OldAndNew files;
    GuardedFile old = files.guard();
    REQUIRE(!old.take_lease());
    const DirectoryEntry temporary = old.entry().sibling("temporary");
    SECTION("untouched") {
        CHECK(!old.replace(old.entry(), temporary));
        CHECK(files.folder.read("file") == "new");
    }
    SECTION("saved") {
        files.folder.write("saved", "own");
        std::filesystem::rename(files.folder / "saved", files.folder / "file");
        CHECK(code_of(old.replace(old.entry(), temporary)) == ESTALE);
        CHECK(files.folder.read("file") == "own");
    }
    CHECK(files.folder.size() == 1);
}

TEST_CASE("a file that is open for writing gets no lease") {
    const OldAndNew files;
    const auto writer = Fd::open(files.folder / "file", O_WRONLY);
    CHECK(code_of(files.guard().take_lease()) == ETXTBSY);
}

TEST_CASE("a move overwrites nothing, and is undone if its last check fails") {
    const OldAndNew files;
    const GuardedFile old = files.guard();
    const auto objects = [] { return std::optional(Error{ECANCELED, "no"}); };
    CHECK(code_of(old.move_to(old.entry().sibling("temporary"), "", objects)) == EEXIST);
    CHECK(code_of(old.move_to(old.entry().sibling("free"), "", objects)) == ECANCELED);
    CHECK(files.folder.read("file") == "old");
    CHECK(files.folder.read("temporary") == "new");
    CHECK(files.folder.size() == 2);
}

TEST_CASE("temporary names are whole characters, and differ for names that begin alike") {
    std::string name;
    for (int i = 0; i < 80; ++i) name += "漢";
    for (const std::string lead : {"", "a", "ab"}) {
        const std::string temporary = temporary_path_for(lead + name);
        CHECK(is_utf8(temporary));
        CHECK(temporary.size() <= 143);
        CHECK(is_temporary_name(temporary));
    }
    CHECK(temporary_prefix(name + "1") != temporary_prefix(name + "2"));
}

TEST_CASE("metadata that cannot be set is an error, or else gives nobody more rights") {
    const OldAndNew files;
    const OpenFile file = Resolver().open({files.folder / "file"}).or_fail("file");
    const Metadata with_bad_acl{.mode = 0664, .xattrs = {{"system.posix_acl_access", "bad"}}};
    CHECK(apply_metadata(file.fd.get(), with_bad_acl, Fidelity::exact));
    CHECK(!apply_metadata(file.fd.get(), with_bad_acl, Fidelity::best_effort));
    CHECK(status_of(file.fd.get())->mode == 0604);
}

}  // namespace fhash::test
