#include "fs/file_modes.hpp"

#include "support/catch.hpp"

namespace fhash::test {

TEST_CASE("which file systems make up modes and owners") {
    CHECK(makes_up_modes({.type = "exfat", .options = "rw,fmask=0022"}));
    CHECK(makes_up_modes({.type = "vfat"}));
    CHECK(makes_up_modes({.type = "cifs", .options = "rw,vers=3.1.1,file_mode=0755,nounix"}));

    CHECK_FALSE(makes_up_modes({.type = "cifs", .options = "rw,nounix,modefromsid"}));
    CHECK_FALSE(makes_up_modes({.type = "cifs", .options = "rw,posix"}));
    for (const char* type : {"ext4", "nfs4", "ntfs3", "fuseblk", "fuse.sshfs"})
        CHECK_FALSE(makes_up_modes({.type = type}));
}

}  // namespace fhash::test
