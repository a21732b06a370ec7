#include "lists/dpkg_layout.hpp"

#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace fhash::test {

TEST_CASE("dpkg's files lie where diversions and a merged /usr put them") {
    const ScratchFolder root;
    CHECK(DpkgLayout(root.path()).place("dash", "bin/sh") == "bin/sh");
    root.write("var/lib/dpkg/diversions", "/bin/sh\n/bin/sh.distrib\ndash\n/etc/a\n/etc/b\n:\n");
    std::filesystem::create_symlink("usr/bin", root / "bin");
    std::filesystem::create_symlink("elsewhere", root / "lib");
    const DpkgLayout layout(root.path());
    CHECK(layout.place("dash", "bin/sh") == "usr/bin/sh");
    CHECK(layout.place("bash", "bin/sh") == "usr/bin/sh.distrib");
    CHECK(layout.place("bash", "etc/a") == "etc/b");
    for (const char* path : {"bin", "binary/x", "lib/x"}) CHECK(layout.place("bash", path) == path);

    root.write("var/lib/dpkg/diversions", "/bin/sh\n/bin/sh.distrib\n");
    CHECK(contains(failure_of([&] { const DpkgLayout damaged(root.path()); }), "damaged"));
}

TEST_CASE("the last of dpkg's path filters that matches decides") {
    const ScratchFolder root;
    root.write("etc/dpkg/dpkg.cfg.d/a", "# path-exclude=/*\npath-exclude /doc/*\n");
    root.write("etc/dpkg/dpkg.cfg.d/b", "path-include=\"/doc/*/copyright\"\n");
    root.write("etc/dpkg/dpkg.cfg.d/c.dpkg-old", "path-exclude=/*\n");
    root.write("etc/dpkg/dpkg.cfg", "path-exclude=/doc/z/*\n");
    const DpkgLayout layout(root.path());
    CHECK(layout.is_excluded("doc/a/b/README"));
    CHECK(!layout.is_excluded("doc/a/copyright"));
    CHECK(layout.is_excluded("doc/z/copyright"));
    CHECK(!layout.is_excluded("bin/sh"));
}

}  // namespace fhash::test
