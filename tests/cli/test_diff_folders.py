"""diff where a side is a folder or a bag."""

import itertools
import os
import shutil
from pathlib import Path

import pytest

from harness import fhash, make_tree, rot, unprivileged
from reading_support import make_bag

OLD = {"edited": "old", "gone": "gone", "same": "same", "sub/from": "travels"}
NEW = {"edited": "newer", "new": "n", "same": "same", "sub/to": "travels"}
KINDS = ["folder", "bag", "manifest", "list"]
# To a manifest, a bag is a folder like any other.
PAIRS = [pair for pair in itertools.product(KINDS, KINDS) if pair != ("manifest", "bag")]
every_pair = pytest.mark.parametrize("kinds", PAIRS, ids="-".join)


def operand(kind, name, files):
    if kind == "bag":
        make_bag(name, files)
        return name
    make_tree(name, files)
    if kind == "folder":
        return name
    output = name + (".json" if kind == "manifest" else ".sha256")
    fhash("sum", ".", "-o", f"../{output}", cwd=name)
    return output


def diff(*arguments, code=1, runner=fhash):
    found = runner("diff", "--json", *arguments, code=code).verdicts
    return {path.removeprefix("data/"): status for path, status in found.items()}


@every_pair
def test_equal_sides(kinds):
    verdicts = diff(operand(kinds[0], "a", OLD), operand(kinds[1], "b", OLD), "-v", code=0)
    assert set(verdicts.values()) == {"ok"}
    assert verdicts.keys() - {"sub"} == OLD.keys()


@every_pair
def test_each_kind_of_difference(kinds):
    assert diff(operand(kinds[0], "a", OLD), operand(kinds[1], "b", NEW)) == {
        "edited": "modified",
        "gone": "missing",
        "new": "added",
        "sub/to": "moved",
    }


def test_folders_show_rot_metadata_types_and_links():
    for side in "ab":
        make_tree(side, OLD)
        os.symlink(side, f"{side}/link")
    rot("b/same")
    os.chmod("b/edited", 0o4755)
    os.unlink("b/gone")
    os.mkfifo("b/gone")
    os.mkdir("b/void")
    assert diff("a", "b") == {
        "edited": "metadata",
        "gone": "modified",
        "link": "modified",
        "same": "corrupt",
        "void": "added",
    }


@pytest.mark.parametrize("jobs", [1, 7])
def test_many_batches_on_both_sides(jobs):
    files = {f"{i % 5}/{i}": f"{i}" for i in range(900)}
    make_tree("a", files)
    shutil.copytree("a", "b")
    shutil.rmtree("a/1")
    shutil.rmtree("b/3")
    rot("b/4/899")
    expected = dict.fromkeys([*files, *"01234"], "ok")
    for path in expected:
        expected[path] = {"1": "added", "3": "missing"}.get(path[0], "ok")
    assert diff("a", "b", "-v", "-j", jobs) == {**expected, "4/899": "corrupt"}


@pytest.mark.parametrize("closed", ["a/same", "b/same", "a/sub", "b/sub"])
def test_what_cannot_be_read_is_neither_equal_nor_lost_nor_new(closed):
    make_tree("a", OLD)
    make_tree("b", OLD)
    os.chmod(closed, 0)
    verdicts = diff("a", "b", code=2, runner=unprivileged)
    os.chmod(closed, 0o755)
    assert set(verdicts.values()) == {"unreadable"}


def test_a_folder_is_walked_as_the_manifest_was():
    make_tree("t", {**OLD, "x.tmp": "scratch"})
    fhash("sum", "t", "--exclude", "*.tmp", "-a", "sha512", "-o", "t/m.json")
    assert diff("t/m.json", "t", code=0) == {}
    assert diff("t", "t/m.json", code=0) == {}


def test_a_bag_and_a_manifest_of_the_whole_bag():
    make_bag("bag", OLD)
    make_bag("new", {**OLD, "edited": "changed"})
    fhash("sum", "new", "-o", "m.json")
    assert diff("bag", "m.json") == {"edited": "modified"}


def test_a_manifest_of_the_payload_is_compared_with_the_payload_folder():
    manifest, bag = operand("manifest", "a", OLD), operand("bag", "b", OLD)
    assert "its folder 'data'" in fhash("diff", manifest, bag, code=1).err
    assert diff(manifest, "b/data", code=0) == {}


def test_bags_need_not_share_an_algorithm():
    make_bag("a", OLD, ["md5", "sha256"])
    make_bag("b", OLD, ["sha512"])
    assert diff("a", "b", code=0) == {}


def test_a_damaged_copy_of_a_bag_is_not_equal_to_it():
    make_bag("a", OLD)
    shutil.copytree("a", "b")
    rot("b/data/same")
    assert "same" in diff("a", "b")


def test_a_bag_whose_payload_has_its_own_data_folder():
    files = {"data/x": "x", "y": "y"}
    make_bag("bag", files)
    make_tree("t", files)
    assert diff("t", "bag", code=0) == {}


def test_empty_or_absent_folders_are_no_success():
    Path("a").mkdir()
    Path("b").mkdir()
    assert "nothing was verified" in fhash("diff", "a", "b", code=2).err
    assert "absent" in fhash("diff", "a", "absent", code=2).err


def test_a_key_that_can_check_nothing_is_no_success():
    make_tree("a", OLD)
    make_tree("b", OLD)
    fhash("keygen", "-o", "k", "--no-password")
    assert fhash("diff", "a", "b", "--pubkey", "k.pub", code=None).code in (2, 3)
