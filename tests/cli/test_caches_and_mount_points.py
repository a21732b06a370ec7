"""Disks as they are: behind a cache, coarse in their times, and not always mounted."""

import os
import random
import shutil
import time
from pathlib import Path

import pytest

import mounting
from checking_support import Paused, digests_of, files_below, sha256, verdicts
from harness import entries_of, fhash, make_tree, rot, write

FILES = {f"{folder}/{i}": f"{folder} {i}" for folder in "abz" for i in range(8)}
SCRUB = ("verify", "m.json", "--state", "state")


def compressible(seed, size):
    """Its first bytes occur nowhere else, and survive compression."""
    return random.Random(seed).randbytes(64).ljust(size, b"x")


@pytest.mark.parametrize("command", ["scrub", "verify", "list", "sum"])
@pytest.mark.parametrize("kind", mounting.FORMATS)
def test_damage_beneath_a_warm_cache_is_found(kind, command):
    sizes = [5000, 8192, 70_001, 300_000, 2_500_000] + [20_000] * 10
    files = {f"f{i}": compressible(i, size) for i, size in enumerate(sizes)}
    with mounting.disk(kind, "t") as disk:
        disk.fill({**files, "healthy": compressible(-99, 9000)})
        fhash("sum", "t", "-o", "m.json")
        fhash("convert", "m.json", "-o", "SUMS")
        disk.remount()
        assert all(Path("t", name).read_bytes() == content for name, content in files.items())
        disk.damage(*(content[:32] for content in files.values()))

        # btrfs has checksums of its own, and refuses to hand out the damage.
        status, code = ("unreadable", 2) if "btrfs" in kind else ("corrupt", 1)
        if command == "sum":
            fhash("sum", "t", "--no-cache", "-o", "new.json", code=2 if code == 2 else 0)
            found = verdicts("diff", "m.json", "new.json", code=code)
        elif command == "list":
            status = status.replace("corrupt", "modified")
            found = verdicts("verify", "SUMS", "--root", "t", "--no-cache", code=code)
        elif command == "verify":
            found = verdicts("verify", "m.json", "--no-cache", code=code)
        else:
            found = verdicts(*SCRUB, code=code)
        assert found == dict.fromkeys(files, status)


def test_damage_to_an_inline_file_is_found_or_said_to_be_out_of_reach():
    content = compressible(1, 200)
    with mounting.disk("btrfs", "t") as disk:
        disk.fill({"inline": content})
        fhash("sum", "t", "-o", "m.json")
        disk.remount()
        assert Path("t/inline").read_bytes() == content
        disk.damage(content[:32])
        result = fhash(*SCRUB, code=None)
        assert result.code != 0 or "cache" in result.err


@pytest.mark.parametrize("kind", ["ext4-journal", "tmpfs", "overlay", "bindfs"])
def test_no_cache_gives_the_same_digests_of_files_not_yet_written_back(kind):
    sizes = [0, 1, 511, 512, 4095, 4096, 4097, 1_048_577]
    files = {str(size): random.Random(size).randbytes(size) for size in sizes}
    with mounting.disk(kind, "t"):
        make_tree("t", files)
        fhash("sum", "t", "--no-cache", "-o", "m.json")
    assert digests_of("m.json") == {name: sha256(content) for name, content in files.items()}


def test_a_fresh_file_overwritten_within_its_second_gets_no_mixed_digest():
    old, new = b"o" * 4_000_000, b"n" * 4_000_000
    with mounting.disk("ext4-seconds", "t") as disk:
        command = ("sum", "t", "--io", "read", "-j1", "-o", "m.json")
        held = Paused(*command, after="read,pread64,preadv2", on=disk.path / "f", use=2)
        # Early in a second, both writes get one timestamp. If they do not, the case is only easier.
        time.sleep((0.1 - time.time()) % 1)
        write("t/f", old, mtime=None)
        with held, open("t/f", "r+b") as file:
            file.write(new)
    outcome = (held.result.code, digests_of("m.json").get("f"))
    assert outcome in [(0, sha256(old)), (0, sha256(new)), (2, None)]


@pytest.mark.parametrize("limit", [(), ("--for", "0s")], ids=["whole", "timed"])
@pytest.mark.parametrize("stray", [False, True], ids=["empty", "stray file"])
def test_a_scrub_on_a_bare_mount_point_leaves_its_state_alone(limit, stray):
    fhash("sum", make_tree("t", FILES), "-o", "m.json")
    fhash(*SCRUB, "--for", "0s")
    state = Path("state").read_bytes()
    os.rename("t", "away")
    make_tree("t", {"NOT_MOUNTED": ""} if stray else {})
    assert "mounted" in fhash(*SCRUB, *limit, code=2).err
    assert Path("state").read_bytes() == state
    shutil.rmtree("t")
    os.rename("away", "t")
    coverage = fhash(*SCRUB, "--for", "0s", "--json").json_lines[-1]["scrub"]
    assert coverage["covered_files"] == 2 and "last_full_pass" not in coverage


def test_a_scrub_goes_on_where_the_disk_is_mounted_now():
    fhash("sum", make_tree("t", FILES), "-o", "m.json")
    rot("t/a/0")
    fhash(*SCRUB, "--for", "0s", code=1)
    os.rename("t", "elsewhere")
    result = fhash(*SCRUB, "--for", "0s", "--root", "elsewhere", "--json", code=1)
    assert result.verdicts == {"a/0": "corrupt"}
    assert result.json_lines[-1]["scrub"]["covered_files"] == 2


@pytest.fixture
def deep_disk():
    make_tree("t", {"first": "1", "deep/other": "2", "last": "3"})
    with mounting.disk("tmpfs", "t/deep/disk") as disk:
        disk.fill(FILES)
        yield disk


def test_mount_points_are_recorded(deep_disk):
    fhash("sum", "t", "-o", "m.json")
    marks = {path: e["mount"] for path, e in entries_of("m.json").items() if "mount" in e}
    assert marks == {"deep/disk": True}
    shutil.copytree("t", "copy")
    fhash("verify", "m.json", "--root", "copy")


@pytest.mark.parametrize("left", ["nothing", "a stray file", "no folder"])
@pytest.mark.parametrize("recorded_by", ["sum", "update"])
def test_a_disk_deeper_in_the_tree_keeps_its_entries_while_it_is_away(deep_disk, recorded_by, left):
    if recorded_by == "update":
        deep_disk.unmount()
    fhash("sum", "t", "-o", "m.json")
    if recorded_by == "update":
        deep_disk.mount()
        fhash("update", "m.json")
    before = digests_of("m.json")
    deep_disk.unmount()
    if left == "a stray file":
        write("t/deep/disk/NOT_MOUNTED", "")
    elif left == "no folder":
        os.rmdir("t/deep/disk")
    for _ in range(2):
        assert "mounted" in fhash("update", "m.json", code=2).err
        assert digests_of("m.json").items() >= before.items()
    deep_disk.path.mkdir(exist_ok=True)
    deep_disk.mount()
    fhash("update", "m.json")
    assert digests_of("m.json") == before


def test_a_bind_mount_of_the_same_file_system_counts_as_a_disk():
    make_tree("t", FILES)
    with mounting.bind(make_tree("store", FILES), "t/disk"):
        fhash("sum", "t", "-o", "m.json")
    before = digests_of("m.json")
    fhash("update", "m.json", code=2)
    assert digests_of("m.json") == before


def test_a_disk_that_is_gone_for_good_can_be_accepted(deep_disk):
    fhash("sum", "t", "-o", "m.json")
    deep_disk.unmount()
    fhash("update", "m.json", "--accept", "deep/disk")
    assert digests_of("m.json").keys() == {"first", "deep/other", "last"}
    fhash("update", "m.json")


def test_files_deleted_from_a_disk_that_is_there_are_dropped(deep_disk):
    fhash("sum", "t", "-o", "m.json")
    for path in files_below("t/deep/disk")[:20]:
        path.unlink()
    assert list(verdicts("update", "m.json", code=0).values()) == ["missing"] * 20


@pytest.mark.parametrize("during", ["", "a", "b"])
@pytest.mark.parametrize("operands", ["t", "t/deep/disk", "t/first t/deep/disk"])
def test_a_disk_that_goes_away_during_an_update_keeps_its_entries(deep_disk, operands, during):
    fhash("sum", *operands.split(), "-o", "m.json")
    before = digests_of("m.json")
    with Paused("update", "m.json", after="getdents64", on=deep_disk.path / during) as held:
        deep_disk.unmount("--lazy")
    assert digests_of("m.json") == before
    # A run that holds the disk open may see all of it to the end.
    assert held.result.code == 2 or (held.result.code, held.result.text) == (0, "")


@pytest.mark.parametrize("layer", ["upper", "lower"])
@pytest.mark.parametrize("command", ["sum t", "sum t --io mmap", "dedup t --chunk 4K"])
def test_reading_a_sparse_file_on_an_overlay_takes_no_space(command, layer):
    with mounting.disk("overlay", "t") as disk:
        if layer == "lower":
            disk.unmount()
            os.truncate(write(disk.lower / "sparse", "x"), 8 << 20)
            disk.mount()
        else:
            os.truncate(write("t/sparse", "x"), 8 << 20)
        blocks = os.stat("t/sparse").st_blocks
        fhash(*command.split())
        assert os.stat("t/sparse").st_blocks == blocks
