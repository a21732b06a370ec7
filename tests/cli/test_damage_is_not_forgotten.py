"""What one run has seen or suspected, no later run records as good."""

import mmap
import os
import shutil
import time
from pathlib import Path

import pytest

from harness import edit, fhash, make_tree, needs, rot, run, write
from mounting import disk
from repair_support import noise, record_with_parity

FILES = {name: noise(5000, name) for name in ("a", "b", "c", "d")}


def test_a_change_in_a_copy_stays_held():
    fhash("sum", make_tree("t", FILES), "-o", "m.json")
    shutil.copytree("t", "u", copy_function=shutil.copy)
    rot("u/a")
    for _ in range(2):
        fhash("update", "m.json", "--root", "u", code=1)
    fhash("update", "m.json", "--root", "u", "--accept", ".")
    fhash("verify", "m.json", "--root", "u")


def test_a_draft_knows_the_rot_that_its_manifest_knows():
    fhash("sum", make_tree("t", FILES), "-o", "m.json")
    fhash("update", "m.json", "-o", "m.json.unsigned")
    rot("t/a")
    fhash("verify", "m.json", code=1)
    Path("t/a").touch()
    assert fhash("update", "m.json.unsigned", "--json", code=1).verdicts == {"a": "corrupt"}


def test_a_touched_file_has_not_moved_onto_a_zeroed_one():
    fhash("sum", make_tree("t", FILES | {"blank": bytes(5000)}), "-o", "m.json")
    write("t/a", bytes(5000))
    for path in Path("t").iterdir():
        path.touch()
    assert fhash("update", "m.json", "--json", code=1).verdicts == {"a": "modified"}


@pytest.mark.parametrize("record", [("-o", "in/manifest.json"), ("--format", "mhl")])
def test_an_inner_record_is_heeded_for_a_file_that_comes_later(record):
    fhash("sum", make_tree("in", FILES), *record)
    fhash("sum", make_tree("t", {"own": "own"}), "-o", "m.json")
    for name in "ab":
        os.rename(f"in/{name}", name)
    os.rename("in", "t/in")
    fhash("update", "m.json")
    rot("a")
    for name in "ab":
        os.rename(name, f"t/in/{name}")
    fhash("update", "m.json", code=1)
    assert set(fhash("verify", "m.json", "--json", code=1).verdicts) == {"in/a"}


def test_a_journal_does_not_overrule_rot_that_was_seen_after_it():
    """On a tmpfs, only the first store to a mapped page moves the file's times."""
    with disk("tmpfs", "t"), open(make_tree("t", FILES) / "a", "r+b") as file:
        with mmap.mmap(file.fileno(), 0) as pages:
            pages[9] = pages[9]
            fhash("sum", "t", "-o", "m.json")
            os.chmod("t/a", 0o600)
            os.remove("t/b")
            time.sleep(0.1)
            fhash("update", "m.json", "--resume", "--max-delete", "0", code=2)
            pages[9] ^= 1
        assert fhash("verify", "m.json", "--json", code=1).verdicts["a"] == "corrupt"
        assert fhash("update", "m.json", "--resume", "--json", code=1).verdicts["a"] == "corrupt"


def test_a_report_of_another_manifest_accepts_nothing():
    make_tree("t", FILES)
    fhash("sum", "t/a", "t/b", "-o", "part.json")
    fhash("sum", "t", "-o", "m.json")
    edit("t/c", "planted")
    report = write("report", fhash("verify", "part.json", "--json").out)
    assert "against part.json" in fhash("update", "m.json", "--accept-since", report, code=2).err


def test_a_repair_under_an_older_manifest_frees_no_newer_parity():
    record_with_parity(FILES)
    shutil.copy("m.json", "old")
    write("t/new", noise(9000))
    fhash("update", "m.json")
    os.rename("m.json", "new")
    rot("t/new")
    shutil.copy("old", "m.json")
    fhash("repair", "m.json")
    os.rename("new", "m.json")
    fhash("repair", "m.json")
    assert Path("t/new").read_bytes() == noise(9000)


@needs("chattr", "lsattr")
@pytest.mark.parametrize(("kind", "flags"), [("ext4", "dA"), ("btrfs", "dC")])
def test_a_repaired_file_keeps_its_flags(kind, flags):
    with disk(kind, "t"):
        run("chattr", f"+{flags}", write("t/a", ""))
        write("t/a", FILES["a"])
        write("copy/a", FILES["a"])
        fhash("sum", "t", "-o", "m.json")
        rot("t/a")
        fhash("repair", "m.json", "--from", "copy")
        assert set(flags) <= set(run("lsattr", "t/a").text.split()[0])
