#include "walk/places.hpp"

#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace fhash::test {
namespace {

struct PlacesFixture {
    void make(std::initializer_list<std::string> names) const {
        for (const std::string& name : names) folder.write(name, "x");
    }
    std::string path(const std::string& name) const {
        return name.empty() ? top : top + '/' + name;
    }
    Place transient(const std::string& name) { return places.transient(path(name)); }
    Place whole(const std::string& name, const std::string& named = "") {
        return places.whole(path(name), path(named));
    }
    std::vector<std::string> main_files(const std::string& name) {
        return places.main_files(path(name));
    }

    ScratchFolder folder;
    std::string top = real_root(folder.path());
    Places places;
};

}  // namespace

TEST_CASE("trashes, snapshots and fhash's folders are known by name, at any depth") {
    Places places;
    for (const auto& [path, place] : std::initializer_list<std::pair<const char*, Place>>{
             {"/nowhere/.Trash-1000/files/a/b.jpg", Place::trash},
             {"/nowhere/.Trash-1000.jpg", Place::ordinary},
             {"/nowhere/.local/share/Trash/files/a", Place::trash},
             {"/nowhere/Alice Cooper/Trash/1.flac", Place::ordinary},
             {"/nowhere/$Recycle.Bin/S-1-5/$R1.jpg", Place::trash},
             {"/nowhere/DCIM/.trashed-1700000000-a.jpg", Place::trash},
             {"/nowhere/.snapshots/7/snapshot/a", Place::snapshot},
             {"/nowhere/.snapshots-of-mine/a", Place::ordinary},
             {"/.zfs/snapshot/monday/a", Place::snapshot},
             {"/nowhere/m.json.fhash/damaged/a", Place::fhash_data},
             {"/nowhere/.Trash/m.json.fhash/a", Place::trash},
             {"/nowhere/.a.jpg.fhash-tmp-12-ab", Place::fhash_data},
             {"/nowhere/list.fhash", Place::ordinary},
             {"/a", Place::ordinary}}) {
        CAPTURE(path);
        CHECK(places.transient(path) == place);
    }
    CHECK(places.is_fhash_data("/nowhere/.Trash/m.json.fhash/.Trash/a"));
    CHECK_FALSE(places.is_fhash_data("/nowhere/.Trash/a"));
}

TEST_CASE_METHOD(PlacesFixture, "an earlier --to folder is known by its marker") {
    make({"may/.fhash-moved", "may/trip/a", "mayday/a"});
    CHECK(transient("may/trip/a") == Place::moved_copies);
    CHECK(transient("mayday/a") == Place::ordinary);
}

TEST_CASE_METHOD(PlacesFixture, "parity, damaged versions and a history need a manifest beside") {
    make({"m.json", "m.json.parity/a", "m.json.damaged/d/a", "m.json.history", "car.damaged/a"});
    CHECK(transient("m.json.parity/a") == Place::fhash_data);
    CHECK(transient("m.json.damaged/d/a") == Place::fhash_data);
    CHECK(transient("m.json.history") == Place::fhash_data);
    CHECK(transient("car.damaged/a") == Place::ordinary);
    CHECK(transient("m.json") == Place::ordinary);
    CHECK(whole("m.json") == Place::manifest);
}

TEST_CASE_METHOD(PlacesFixture, "a whole holds all below it, unless the user has named it") {
    make({"code/.git/HEAD", "code/src/a.c", "bag/bagit.txt", "bag/data/Tool.app/a", "plain/.a"});
    CHECK(whole("code/src/a.c") == Place::repository);
    CHECK(whole("code/src/a.c", "code") == Place::ordinary);
    CHECK(whole("code/src/a.c", "code/src") == Place::ordinary);
    CHECK(whole("code/src/a.c", "plain") == Place::repository);
    CHECK(whole("code/.git/HEAD", "code") == Place::hidden_folder);
    CHECK(whole("bag/bagit.txt") == Place::bag);
    CHECK(whole("bag/data/Tool.app/a", "bag") == Place::bundle);
    CHECK(whole("Photos.photoslibrary/originals/a") == Place::bundle);
    CHECK(whole("plain/.a") == Place::ordinary);
    CHECK(whole("plain/.bashrc") == Place::settings);
    make({"archive/manifest.json"});
    CHECK(whole("archive/2020/a") == Place::manifest);
    CHECK(whole("archive/.cache/a") == Place::hidden_folder);
}

TEST_CASE_METHOD(PlacesFixture, "three numbers in a row are a sequence, except from a camera") {
    make({"s/f.0099.exr", "s/f.0100.exr", "s/f.0101.exr", "s/f.0200.exr", "s/IMG_0001.JPG",
          "s/IMG_0002.JPG", "s/IMG_0003.JPG", "s/a 1.pdf", "s/a 2.pdf", "s/a 3.pdf", "s/b01.png",
          "s/b02.png"});
    for (int frame = 1; frame <= 100; ++frame) make({"s/n" + std::to_string(frame) + ".png"});
    for (const char* name : {"s/f.0099.exr", "s/f.0100.exr", "s/f.0101.exr", "s/n1.png",
                             "s/n100.png", "s/disk.7z.002"}) {
        CAPTURE(name);
        CHECK(whole(name) == Place::sequence);
        CHECK(whole(name, "s") == Place::ordinary);
    }
    for (const char* name :
         {"s/f.0200.exr", "s/IMG_0002.JPG", "s/a 2.pdf", "s/b01.png", "s/.png"}) {
        CAPTURE(name);
        CHECK(whole(name) == Place::ordinary);
    }
}

TEST_CASE_METHOD(PlacesFixture, "a sidecar belongs to the files of its stem that are no sidecars") {
    using Names = std::vector<std::string>;
    make({"a.cr3", "a.jpg", "a.xmp", "a.aae", "a.jpg.json", "._a.cr3", "ab.jpg", "lone.xmp",
          "film.mkv", "film.en.srt", "film.de.srt", "m.json", "m.json.minisig"});
    CHECK(main_files("a.xmp") == Names{"a.cr3", "a.jpg"});
    CHECK(main_files("a.jpg.json") == Names{"a.jpg"});
    CHECK(main_files("._a.cr3") == Names{"a.cr3"});
    CHECK(main_files("film.en.srt") == Names{"film.mkv"});
    CHECK(main_files("m.json.minisig") == Names{"m.json"});
    CHECK(main_files("lone.xmp").empty());
    CHECK(main_files("a.jpg").empty());
    CHECK(places.needed_sidecars(path("a.cr3")) == Names{"a.aae", "a.xmp"});
    CHECK(places.needed_sidecars(path("film.mkv")).empty());
    CHECK_THROWS_AS(main_files("gone/a.xmp"), Failure);
}

TEST_CASE_METHOD(PlacesFixture, "a shapefile needs its tables, and a disc image its cue sheet") {
    using Names = std::vector<std::string>;
    make({"map.shp", "map.dbf", "map.shx", "map.xml", "disc.bin", "disc.cue"});
    CHECK(places.needed_sidecars(path("map.shp")) == Names{"map.dbf", "map.shx"});
    CHECK(places.needed_sidecars(path("disc.bin")) == Names{"disc.cue"});
    CHECK(main_files("map.dbf") == Names{"map.shp"});
}

TEST_CASE("each place has its own description") {
    CHECK(describe(Place::trash) == "in a trash");
    CHECK(describe(Place::link_target) == "the target of a symbolic link");
}

}  // namespace fhash::test
