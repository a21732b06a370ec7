#include "fs/separate_copies.hpp"

#include <sys/sysmacros.h>

#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace fhash::test {
namespace {

/// From a line of mountinfo without its two ids. This machine is 10.0.0.1.
Storage storage_of_line(const std::string& line) {
    const auto mounts = parse_mountinfo("40 1 " + line + '\n');
    REQUIRE(mounts.size() == 1);
    return classify_mount(mounts[0],
                          [](const std::string& address) { return address == "10.0.0.1"; });
}

/// Files of different numbers have nothing in common but their mtime, as after cp -p.
StoredFile stored_on(const Storage& storage, std::uint64_t number) {
    return {.storage = &storage,
            .id = {storage.device, number},
            .mtime_seconds = 1000,
            .ctime_nanoseconds = number,
            .path_hash = storage.has_stable_inodes ? 0 : number};
}

Separate answer_for(const StoredFile& a, const StoredFile& b) {
    const Separation separation = judge_separation(a, b);
    CHECK(judge_separation(b, a).answer == separation.answer);
    CHECK(separation.reason.empty() == (separation.answer == Separate::yes));
    return separation.answer;
}

struct Mounts {
    Storage ext4{.kind = Storage::Kind::disk, .device = makedev(8, 1), .has_stable_inodes = true};
    Storage exfat = storage_of_line("8:17 / /card rw shared:5 - exfat /dev/sdb1 rw,iocharset=utf8");
    Storage ntfs_3g = storage_of_line("8:33 / /usb rw - fuseblk /dev/sdc1 rw,user_id=0");
    Storage nfs = storage_of_line("0:50 / /a rw - nfs4 n:/a rw,clientaddr=10.0.0.1,addr=10.0.0.2");
    Storage nfs_2 = storage_of_line("0:51 / /b rw - nfs n:/b rw,mountaddr=10.0.0.2,addr=10.0.0.2");
    Storage smb = storage_of_line("0:52 / /c rw - cifs //n/a rw,addr=10.0.0.2,serverino");
    Storage other_smb = storage_of_line("0:53 / /d rw - smb3 //m/a rw,addr=10.0.0.3");
    Storage own_share = storage_of_line("0:54 / /e rw - cifs //me/a rw,addr=10.0.0.1,serverino");
    Storage pool = storage_of_line("0:55 / /pool rw - fuse.mergerfs 1:2 rw,user_id=0");
    Storage bindfs = storage_of_line("0:56 / /view rw - fuse /dev/shm/a rw,user_id=0");
    Storage virtiofs = storage_of_line("0:57 / /host rw - virtiofs host rw");
    Storage overlay = storage_of_line("0:58 / / rw - overlay overlay rw,lowerdir=/l,upperdir=/u");
};

}  // namespace

TEST_CASE("mountinfo is read with its escapes and optional fields") {
    const auto mounts = parse_mountinfo(
        "junk\n36 35 98:3 /a\\134b /my\\040-\\040disk rw shared:1 master:2 - vfat /dev/x ro,a=1\n");
    REQUIRE(mounts.size() == 1);
    CHECK(mounts[0].device == makedev(98, 3));
    CHECK(mounts[0].root == "/a\\b");
    CHECK(mounts[0].mount_point == "/my - disk");
    CHECK(mounts[0].type == "vfat");
    CHECK(mounts[0].options == "ro,a=1");
}

TEST_CASE("a file has one inner path through every bind mount") {
    const Storage storage{.mounts = {{.root = "/", .mount_point = "/card"},
                                     {.root = "/DCIM", .mount_point = "/card/photos"}}};
    CHECK(storage.inner_path("/card/DCIM/a") == "/DCIM/a");
    CHECK(storage.inner_path("/card/photos/a") == "/DCIM/a");
    CHECK(storage.inner_path("/cards/a").empty());
}

TEST_CASE("loopback and unreadable addresses are this machine's") {
    for (const char* own : {"127.0.1.1", "::1", "0000:0000:0000:0000:0000:0000:0000:0001", "", "x"})
        CHECK(is_own_address(own));
    CHECK_FALSE(is_own_address("203.0.113.77"));
    CHECK_FALSE(is_own_address("2001:db8::77%2"));
}

TEST_CASE_METHOD(Mounts, "disks and servers hold separate copies") {
    for (const Storage* a : {&ext4, &exfat, &ntfs_3g, &nfs, &other_smb}) {
        for (const Storage* b : {&ext4, &exfat, &ntfs_3g, &nfs, &other_smb})
            CHECK(answer_for(stored_on(*a, 1), stored_on(*b, 2)) == Separate::yes);
        CHECK(answer_for(stored_on(*a, 1), stored_on(*a, 1)) == Separate::no);
    }
    // A disk and its clone by dd.
    CHECK(answer_for(stored_on(ext4, 1), stored_on(ntfs_3g, 1)) == Separate::yes);
}

TEST_CASE_METHOD(Mounts, "nothing that is seen through a view is known to be separate") {
    for (const Storage* view : {&own_share, &pool, &bindfs, &virtiofs}) {
        for (const Storage* other :
             std::initializer_list<const Storage*>{&ext4, &nfs, &overlay, view})
            CHECK(answer_for(stored_on(*view, 1), stored_on(*other, 2)) == Separate::unknown);
        CHECK(answer_for(stored_on(*view, 1), stored_on(ext4, 1)) == Separate::no);
    }
}

TEST_CASE_METHOD(Mounts, "an overlay keeps only its own files apart") {
    CHECK(answer_for(stored_on(overlay, 1), stored_on(overlay, 2)) == Separate::yes);
    CHECK(answer_for(stored_on(overlay, 1), stored_on(ext4, 2)) == Separate::unknown);
    CHECK(answer_for(stored_on(overlay, 1), stored_on(ext4, 1)) == Separate::no);
}

TEST_CASE_METHOD(Mounts, "where inode numbers are made up, the path decides") {
    StoredFile other = stored_on(exfat, 2);
    other.path_hash = 1;
    CHECK(answer_for(stored_on(exfat, 1), other) == Separate::no);
    other.path_hash = 0;
    CHECK(answer_for(stored_on(exfat, 1), other) == Separate::unknown);
}

TEST_CASE_METHOD(Mounts, "two shares of one server may show one file") {
    const StoredFile file = stored_on(nfs, 1);
    CHECK(answer_for(file, stored_on(nfs_2, 1)) == Separate::unknown);
    CHECK(answer_for(file, stored_on(other_smb, 1)) == Separate::unknown);

    StoredFile copy = stored_on(nfs_2, 2);
    CHECK(answer_for(file, copy) == Separate::yes);
    copy.ctime_nanoseconds = file.ctime_nanoseconds;
    CHECK(answer_for(file, copy) == Separate::unknown);

    copy = stored_on(smb, 2);
    CHECK(answer_for(file, copy) == Separate::unknown);
    copy.mtime_seconds += 60;
    CHECK(answer_for(file, copy) == Separate::yes);
}

TEST_CASE_METHOD(Mounts, "one image behind two loop devices is no second copy") {
    exfat.origin = ntfs_3g.origin = "/disk.img";
    CHECK(answer_for(stored_on(exfat, 1), stored_on(ntfs_3g, 2)) == Separate::unknown);
    CHECK(answer_for(stored_on(exfat, 1), stored_on(exfat, 2)) == Separate::yes);
}

TEST_CASE_METHOD(Mounts, "the user's word turns unknown into yes, and never no") {
    const SeparateCopies trusting(true);
    CHECK(trusting.compare(stored_on(pool, 1), stored_on(ext4, 2)).answer == Separate::yes);
    CHECK(trusting.compare(stored_on(bindfs, 1), stored_on(ext4, 1)).answer == Separate::no);
    CHECK(SeparateCopies(false).compare(stored_on(pool, 1), stored_on(ext4, 2)).answer ==
          Separate::unknown);
}

TEST_CASE_METHOD(Mounts, "a file that was not found may be any other") {
    CHECK(answer_for({}, stored_on(ext4, 1)) == Separate::unknown);
}

TEST_CASE("real copies are separate, and links are not") {
    const ScratchFolder folder;
    folder.write("file", "content");
    folder.write("copy", "content");
    std::filesystem::create_hard_link(folder / "file", folder / "hard");
    std::filesystem::create_symlink("file", folder / "soft");
    SeparateCopies copies(false);
    const auto locate = [&](const char* name) {
        return copies.locate(folder / name, *status_of(folder / name));
    };
    CHECK(copies.compare(locate("file"), locate("copy")).answer == Separate::yes);
    CHECK(copies.compare(locate("file"), locate("hard")).answer == Separate::no);
    CHECK(copies.compare(locate("file"), locate("soft")).answer == Separate::no);
}

}  // namespace fhash::test
