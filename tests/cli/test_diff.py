"""diff."""

import os
import shutil
from pathlib import Path

import pytest

from harness import fhash, make_tree, rot, unprivileged, write

FILES = {name: name * 3 for name in ["edited", "gone", "mode", "moved", "rots", "sub/same"]}
SEEN_BY_LISTS = {
    "edited": "modified",
    "gone": "missing",
    "new": "added",
    "rots": "modified",
    "sub/arrived": "moved",
}


def diff(*arguments, **options):
    return fhash("diff", "--json", *arguments, **options)


def record(name):
    fhash("sum", "tree", "-o", f"{name}.json")
    fhash("sum", ".", "-o", f"../{name}.txt", cwd="tree")


@pytest.fixture(autouse=True)
def old(in_a_folder_of_its_own):
    make_tree("tree", FILES)
    os.symlink("mode", "tree/link")
    record("old")


def change():
    write("tree/edited", "longer than it was before")
    write("tree/new", "fresh")
    os.remove("tree/gone")
    os.chmod("tree/mode", 0o4755)
    os.rename("tree/moved", "tree/sub/arrived")
    rot("tree/rots")
    record("new")


def test_two_manifests_give_what_verify_gives():
    change()
    expected = fhash("verify", "old.json", "--json", "-v", code=1).json_lines
    shutil.rmtree("tree")
    result = diff("old.json", "new.json", "-v", code=1)
    assert [{**line, "run": None, "whole": None} for line in result.json_lines] == [
        {**line, "run": None, "whole": None} for line in expected
    ]
    assert result.verdicts["rots"] == "corrupt" and result.verdicts["mode"] == "metadata"


@pytest.mark.parametrize("pair", ["old.txt new.txt", "old.json new.txt", "old.txt new.json"])
def test_with_a_list_only_content_is_compared(pair):
    record("new")
    assert diff(*pair.split()).json_lines[-1]["summary"]["ok"] == len(FILES)
    os.remove("new.json")  # or it would keep the good digest of what rots
    change()
    assert diff(*pair.split(), code=1).verdicts == SEEN_BY_LISTS
    diff(*pair.split(), "--ignore", "modified,missing,added,moved")


@pytest.mark.parametrize("absolute", [False, True])
def test_a_list_whose_paths_begin_with_the_manifests_root(absolute):
    listed = fhash("sum", Path("tree").resolve() if absolute else "tree").out
    assert "manifest's root" in diff("old.json", "-", stdin=listed).err


def test_order_and_format_of_a_list_do_not_matter():
    tagged = b"".join(
        fhash("sum", "--format", "bsd", "-a", algorithm, *reversed(FILES), cwd="tree").out
        for algorithm in ["md5", "sha256"]
    )
    assert diff("old.txt", "-", stdin=tagged).verdicts == {}


def test_different_algorithms():
    fhash("sum", "tree", "-a", "md5", "-o", "md5.json")
    assert "old.txt (sha256) with md5.json (md5)" in diff("old.txt", "md5.json", code=2).err


def test_an_unreadable_folder_hides_its_files():
    os.chmod("tree/sub", 0)
    unprivileged("sum", "tree", "-o", "new.json", code=2)
    os.chmod("tree/sub", 0o755)
    for before in ["old.json", "old.txt"]:
        verdicts = diff(before, "new.json", code=2).verdicts
        assert verdicts == {"sub": "unreadable", "sub/same": "unreadable"}


def test_xattrs_count_only_if_both_record_them():
    try:
        os.setxattr("tree/mode", "user.x", b"1")
    except OSError:
        pytest.skip("this file system has no user attributes")
    fhash("sum", "tree", "--xattrs", "-o", "new.json")
    assert diff("old.json", "new.json").verdicts == {}


def test_damage_is_trouble():
    listed = Path("old.txt").read_bytes()
    assert diff("old.txt", "-", stdin=listed[:-1]).verdicts == {}
    contradiction = b"0" * 64 + b"  gone\n"
    for damaged in [b"", listed[:-3], listed + b"junk\n", listed + contradiction]:
        assert "standard input" in diff("old.txt", "-", stdin=damaged, code=2).err
    diff("old.json", "-", stdin=Path("old.json").read_bytes()[:-20], code=2)
    diff("old.txt", "-", "--ignore", "added,missing", stdin=b"0" * 64 + b"  x\n", code=2)
    diff("old.txt", code=2)
