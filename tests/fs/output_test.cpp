#include "fs/output.hpp"

#include <sys/stat.h>

#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace fhash::test {

TEST_CASE("an output is private until it is committed, and then has its restricted mode") {
    const ScratchFolder folder;
    const std::string path = folder / "output";
    const mode_t old_umask = umask(022);
    const auto mode_after = [&](std::initializer_list<unsigned> masks) {
        Output output(path);
        for (const unsigned mask : masks) output.restrict_mode(mask);
        CHECK(status_of(output.temporary_path())->mode == 0600);
        output.commit();
        CHECK(status_of(path)->gid == output.group());
        return status_of(path)->mode;
    };
    CHECK(mode_after({}) == 0644);
    chmod(path.c_str(), 0666);
    CHECK(mode_after({}) == 0666);
    CHECK(mode_after({0770, 0757}) == 0640);
    umask(old_umask);
    CHECK(folder.size() == 1);
}

}  // namespace fhash::test
