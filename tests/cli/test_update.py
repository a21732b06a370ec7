import fcntl
import json
import os
import shutil
from pathlib import Path

import pytest

from harness import edit, entries_of, fhash, make_tree, rot, unprivileged, write


@pytest.fixture(autouse=True)
def recorded_tree(in_a_folder_of_its_own):
    make_tree("t", {"a": "alpha", "d/b": "bravo", "d/c": "charlie", "z": "zulu"})
    fhash("sum", "t", "-o", "m.json")


def update(*options, code=0, **more):
    return fhash("update", "m.json", "--json", *options, code=code, **more).verdicts


def generation():
    return json.loads(Path("m.json").read_text())["generation"]


def test_it_ends_where_a_new_sum_would():
    edit("t/a", "edited")
    write("t/new/file", "new")
    os.rename("t/d", "t/e")
    os.chmod("t/e/c", 0o600)
    os.remove("t/z")
    os.mkdir("t/z")
    before = Path("m.json").read_bytes()
    planned = update("--dry-run")
    assert Path("m.json").read_bytes() == before
    assert (
        update()
        == planned
        == {
            "a": "modified",
            "e": "moved",
            "e/b": "moved",
            "e/c": "moved",
            "new": "added",
            "new/file": "added",
            "z": "modified",
        }
    )
    fhash("sum", "t", "-o", "fresh.json")
    assert entries_of("m.json") == entries_of("fresh.json") and generation() == 2


def test_unchanged_files_are_not_read_but_a_new_mtime_is_recorded():
    assert " read in " not in fhash("update", "m.json").err
    os.utime("t/a", (5, 5))
    assert update() == {}
    assert entries_of("m.json")["a"]["mtime"].startswith("1970")


def test_rot_in_place_keeps_its_digest():
    digest = entries_of("m.json")["a"]["digest"]
    rot("t/a")
    assert update(code=1) == {"a": "corrupt"}  # its ctime tells
    assert entries_of("m.json")["a"]["digest"] == digest
    assert update("--accept", "t/a") == {"a": "modified"}
    fhash("verify", "m.json")


def test_a_file_written_just_before_the_scan_is_read_again():
    write("t/a", "fresh", mtime=None)
    fhash("sum", "t", "-o", "m.json", env={"SOURCE_DATE_EPOCH": str(int(os.stat("t/a").st_mtime))})
    rot("t/a")
    assert update(code=1) == {"a": "corrupt"}


@pytest.mark.parametrize("destination", ["elsewhere", "z"])
def test_rot_that_moved_stays_corrupt_until_restored_or_accepted(destination):
    digest = entries_of("m.json")["d/b"]["digest"]
    rot("t/d/b")
    os.rename("t/d/b", f"t/{destination}")
    assert update(code=1) == {destination: "corrupt"}
    os.utime(f"t/{destination}")
    assert update(code=1) == {destination: "corrupt"}
    assert entries_of("m.json")[destination]["digest"] == digest and "d/b" not in entries_of(
        "m.json"
    )
    fhash("verify", "m.json", code=1)

    shutil.copy("m.json", "restored.json")
    shutil.copytree("m.json.fhash", "restored.json.fhash")
    assert update("--accept", destination) == {destination: "modified"}
    fhash("verify", "m.json")
    write(f"t/{destination}", "bravo")
    fhash("update", "restored.json")
    assert "corrupt" not in entries_of("restored.json")[destination]


def test_accept_changes_only_what_it_names():
    edit("t/a", "edited")
    write("t/d/new", "new")
    os.remove("t/d/b")
    os.remove("t/z")
    assert update("--accept", Path("t/d").resolve()) == {"d/new": "added", "d/b": "missing"}
    assert fhash("verify", "m.json", "--json", code=1).verdicts == {"a": "modified", "z": "missing"}
    assert update("--accept", "z") == {"z": "missing"}
    for name in ("typo", "/usr"):
        assert name in fhash("update", "m.json", "--accept", "a", "--accept", name, code=2).err
    assert generation() == 3


def test_what_cannot_be_read_keeps_its_entry():
    before = entries_of("m.json")
    edit("t/a", "edited").chmod(0)
    os.chmod("t/d", 0)
    found = unprivileged("update", "m.json", "--json", code=2).verdicts
    assert found == dict.fromkeys(["a", "d", "d/b", "d/c"], "unreadable")
    assert entries_of("m.json") == before


def test_a_file_that_could_not_be_read_at_first_gets_its_digest_later():
    os.chmod("t/a", 0)
    os.remove("m.json")
    unprivileged("sum", "t", "-o", "m.json", code=2)
    os.chmod("t/a", 0o644)
    assert update() == {"a": "added"}
    fhash("verify", "m.json")


def test_an_unmounted_disk_empties_nothing():
    make_tree("u", {"x": "1"})
    fhash("sum", "t", "u", "-o", "both.json")
    shutil.rmtree("t")
    assert "mounted" in fhash("update", "m.json", code=2).err
    os.mkdir("t")
    for manifest in ("m.json", "both.json"):
        assert "mounted" in fhash("update", manifest, code=2).err
    assert generation() == 1
    assert len(update("--accept", "t")) == 5


def test_a_second_writer_is_locked_out():
    with open(".m.json.fhash-tmp-lock", "w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert "locked" in fhash("update", "m.json", code=2).err
        assert "locked" in fhash("sum", "t", "-o", "m.json", code=2).err
    assert generation() == 1


def test_a_damaged_manifest_is_left_as_it_is():
    lines = Path("m.json").read_text().splitlines(keepends=True)
    damaged = "".join(lines[:1] + lines[2:])
    write("m.json", damaged)
    fhash("update", "m.json", code=2)
    assert Path("m.json").read_text() == damaged and sorted(os.listdir()) == ["m.json", "t"]


@pytest.mark.parametrize("twin_is_new", [False, True])
def test_a_healthy_twin_does_not_cover_for_rot_that_moved(twin_is_new):
    write("t/d/twin", "bravo", mtime=77)
    if not twin_is_new:
        update()
    rot("t/d/b")
    os.rename("t/d", "t/e")
    assert update(code=1)["e/b"] == "corrupt"
    assert fhash("verify", "m.json", "--json", code=1).verdicts == {"e/b": "corrupt"}


def test_marked_rot_is_followed_after_a_touch():
    rot("t/a")
    os.rename("t/a", "t/first")
    update(code=1)
    os.utime("t/first")
    os.rename("t/first", "t/second")
    assert update(code=1) == {"second": "corrupt"}


@pytest.mark.parametrize("closed", ["t/e", "t/e/b"])
def test_rot_that_moved_where_it_cannot_be_read_is_not_absorbed_later(closed):
    rot("t/d/b")
    os.rename("t/d", "t/e")
    mode = os.stat(closed).st_mode
    os.chmod(closed, 0)
    for _ in range(2):
        unprivileged("update", "m.json", code=None)
    os.chmod(closed, mode)
    update(code=None)
    assert fhash("verify", "m.json", "--json", code=1).verdicts == {"e/b": "corrupt"}


def test_a_stray_file_on_a_bare_mount_point_is_no_proof_of_a_disk():
    make_tree("t/disk", {".keep": "", **{str(i): str(i) for i in range(30)}})
    fhash("sum", "t", "t/disk", "-o", "m.json")
    shutil.rmtree("t/disk")
    write("t/disk/NOT_MOUNTED", "")
    assert "mounted" in fhash("update", "m.json", code=2).err


def test_a_shard_is_not_updated():
    fhash("sum", "t", "--shard", "1/2", "-o", "m.json")
    assert "convert" in fhash("update", "m.json", code=2).err


@pytest.mark.parametrize("parity", ["0", "2%"])
def test_with_nothing_to_record_nothing_is_written(parity):
    fhash("update", "m.json", "--parity", parity)

    def stored():
        paths = [Path("m.json"), *Path().glob("m.json.fhash/**/*")]
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}

    before = stored()
    os.link("t/a", "elsewhere")  # so it is read
    last = fhash("update", "m.json", "--json").json
    assert (last["changed"], last["generation"]) == (False, generation())
    fhash("verify", "m.json")
    assert stored() == before and Path("m.json.fhash").exists() == (parity != "0")
    os.utime("t/a", (5, 5))
    assert fhash("update", "m.json", "--json").json["changed"]


def test_a_scan_that_read_much_in_vain_is_recorded():
    os.truncate(write("t/big", ""), 300 << 20)
    os.utime("t/big", (5, 5))
    update()
    os.chmod("t/big", 0o644)
    assert fhash("update", "m.json", "--json").json["changed"]
    assert " read in " not in fhash("update", "m.json").err
