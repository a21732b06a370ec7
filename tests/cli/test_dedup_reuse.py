"""dedup --cache and --manifest: less reading, and the same answers."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest

import mounting
from dedup_support import KIB, MIB, dedup, noise, write_sparse
from harness import PROJECT, fhash, make_tree, rot, write

CACHE = ("--cache", "cache")
MODES = {"whole": (), "chunks": ("--chunk", "4K,1000,cdc:4K")}
each_mode = pytest.mark.parametrize("mode", MODES.values(), ids=MODES)


@pytest.fixture
def tree():
    big, small = noise(MIB + 70 * KIB + 1), noise(3000)
    other = noise(len(big), 1)[:-8192] + bytes(8192)
    make_tree("t", {"a": small, "d/a": small, "big": big, "d/big": big, "other": other})
    write_sparse("t/sparse", 3 * MIB, {MIB + 5: small})


def cached(*arguments, **options):
    """Holds the result to that of a run without the cache, and returns what was said."""
    result = fhash("dedup", "--json", *CACHE, *arguments, **options)
    assert result.json == dedup(*arguments)
    return result.err


@each_mode
@pytest.mark.usefixtures("tree")
def test_a_second_run_reads_nothing_and_leaves_the_cache_alone(mode):
    assert " read in " in cached("t", *mode)
    before = os.stat("cache")
    assert " read in " not in cached(Path("t").absolute(), *mode, "-j7", "--memory", "1K")
    assert os.path.samestat(before, os.stat("cache")) and before.st_mode & 0o077 == 0


@each_mode
@pytest.mark.usefixtures("tree")
def test_only_what_has_changed_is_read_even_under_its_old_mtime(mode):
    cached("t", *mode)
    rot("t/d/a")
    assert " 2.9 KiB read" in cached("t", *mode)
    rot("t/d/big")
    cached("t", *mode)
    assert " read in " not in cached("t", *mode)


@pytest.mark.usefixtures("tree")
def test_the_cache_serves_several_uses_and_holds_only_what_exists():
    make_tree("u", {"a": "same", "b": "same"})
    uses = [("u",), ("t",), ("t", "--chunk", "4K")]
    cached("u")
    size = os.path.getsize("cache")
    for use in uses:
        cached(*use)
    for use in uses:
        assert " read in " not in cached(*use)
    shutil.rmtree("t")
    cached("u")
    assert os.path.getsize("cache") == size


def test_a_cache_in_the_tree_is_no_part_of_it():
    make_tree(".", {"a": "same", "b": "same"})
    assert [dedup(*CACHE)["files"] for _ in range(2)] == [2, 2]


DAMAGES = {
    "empty": lambda data: b"",
    "zeroed": lambda data: bytes(len(data)),
    "cut": lambda data: data[: len(data) // 2],
    "no trailer": lambda data: data[:-25],
    "header": lambda data: b"?" + data[1:],
    "digest": lambda data: data[:-30] + bytes([data[-30] ^ 1]) + data[-29:],
    "newer": lambda data: data.replace(b"cache 1\n", b"cache 2\n"),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_cache_is_rebuilt_with_a_note(damage):
    make_tree("t", {"a": "same", "b": "same", "c": "diff"})
    cached("t")
    write("cache", DAMAGES[damage](Path("cache").read_bytes()))
    assert "is rebuilt" in cached("t")
    said = cached("t")
    assert "rebuilt" not in said and " read in " not in said


def test_a_file_that_is_no_cache_is_not_replaced():
    make_tree(".", {"t/a": "same", "t/b": "same", "cache": "my thesis"})
    assert "not a cache" in cached("t")
    assert Path("cache").read_text() == "my thesis"


@pytest.mark.usefixtures("tree")
def test_a_full_disk_costs_only_the_cache():
    with mounting.Mount("tiny", "mount", "-t", "tmpfs", "-o", "size=8k", "tmpfs"):
        result = fhash("dedup", "t", "--chunk", "512", "--json", "--cache", "tiny/c", code=2)
        assert "No space left" in result.err and os.listdir("tiny") == []
    assert result.json == dedup("t", "--chunk", "512")


def test_a_cache_of_version_1_still_opens():
    shutil.copy(PROJECT / "tests/frozen/dedup-v1/cache", "cache")
    make_tree("t", {"a": "same"})
    said = cached("t")
    assert "cache" not in said
    assert os.path.getsize("cache") < 100  # its files are not on this machine


@pytest.mark.usefixtures("tree")
def test_a_manifest_spares_the_reading_of_what_it_still_describes():
    fhash("sum", "t", "-o", "m.json")
    os.symlink("t", "link")
    for operand in ("t", "link", "t/d/.."):
        result = fhash("dedup", operand, "--manifest", "m.json", "--json", "--memory", "1K")
        assert result.json == dedup(operand) and " read in " not in result.err
    write("t/d/a", noise(3000, 1), mtime=5)
    write("t/new", noise(3000))
    time.sleep(0.05)  # a file that has just changed is read twice
    result = fhash("dedup", "t", "--manifest", "m.json", "--json")
    assert result.json == dedup("t") and " 5.9 KiB read" in result.err


def test_manifests_alone_compare_disks_that_are_away():
    make_tree(".", {"x/p/a": "same", "x/b": "only", "y/q/c": "same", "y/d": "else"})
    for disk in "xy":
        fhash("sum", disk, "-o", f"{disk}.json")
        shutil.rmtree(disk)
    both, here = ("--manifest", "x.json", "--manifest", "y.json"), os.getcwd()
    report = dedup(*both, "--manifest", "x.json", "--folders")
    assert [group["paths"] for group in report["groups"]] == [[f"{here}/x/p/a", f"{here}/y/q/c"]]
    assert [match["paths"] for match in report["folders"]] == [[f"{here}/x/p", f"{here}/y/q"]]
    assert dedup(*both, "--exclude", "q")["groups"] == []
    assert "needs the folders" in fhash("dedup", *both, "--apply", "hardlink", code=2).err


def test_an_entry_that_is_marked_corrupt_is_no_copy():
    fhash("sum", make_tree("t", {"a": "same", "b": "same"}), "-o", "m.json")
    manifest = json.loads(Path("m.json").read_text())
    for entry in manifest["entries"]:
        del entry["check"]
    manifest["entries"][0]["corrupt"] = True
    write("m.json", json.dumps(manifest))
    result = fhash("dedup", "--manifest", "m.json", "--json")
    assert result.json["groups"] == [] and "left out 1 file" in result.err


def test_a_manifest_of_another_algorithm_is_named():
    fhash("sum", make_tree("t", {"a": "same", "b": "same"}), "-a", "md5", "-o", "m.json")
    result = fhash("dedup", "t", "--manifest", "m.json", "--json")
    assert "no SHA-256" in result.err and result.json == dedup("t")
    assert "no SHA-256" in fhash("dedup", "--manifest", "m.json", code=2).err


@pytest.mark.parametrize("method", [("hardlink",), ("move", "--to", "out")], ids=lambda m: m[0])
@pytest.mark.parametrize("rotten", "ab")
def test_a_recorded_digest_permits_no_change(method, rotten):
    with mounting.tmpfs("t"):
        # Real rot leaves the ctime older than the manifest.
        later = {"SOURCE_DATE_EPOCH": str(int(time.time()) + 3600)}
        fhash("sum", make_tree("t", {"a": "same", "b": "same"}), "-o", "m.json", env=later)
        rot(f"t/{rotten}")
        result = fhash("dedup", "t", "--manifest", "m.json", "--apply", *method, code=2)
        assert "content has changed" in result.err
        assert Path("t/a").read_text() != Path("t/b").read_text()


def test_whole_files_give_the_same_report_in_any_memory():
    make_tree("t", {f"{n % 9}/{n}": str(n % 250) for n in range(600)})
    os.link("t/0/0", "t/link")
    assert dedup("t", "t/3", "--memory", "1") == dedup("t")
    failed = fhash("dedup", "t", "--memory", "1", env={"TMPDIR": "absent"}, code=2)
    assert "cannot keep a temporary file in absent" in failed.err
