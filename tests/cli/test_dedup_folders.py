"""dedup --folders. People delete what it calls a copy."""

import os
import shutil

import pytest

import mounting
from dedup_support import dedup
from harness import fhash, make_tree, unprivileged, write


@pytest.fixture(autouse=True)
def twins(in_a_folder_of_its_own):
    make_tree("t/a", {"one": "1", "sub/two": "22", "sub/three": "333"})
    make_tree("t/b", {"uno": "1", "sub/dos": "22", "sub/tres": "333"})


def matches(report):
    return [(match["relation"], *match["paths"]) for match in report["folders"]]


def found(*arguments):
    return matches(dedup("--folders", *arguments))


def test_equal_folders_are_told_once_in_place_of_their_files():
    assert dedup("t", "--folders")["folders"] == [
        {"bytes": 6, "files": 3, "relation": "equal", "paths": ["t/a", "t/b"]}
    ]
    make_tree("t", {"x": "loose", "y": "loose"})
    text = fhash("dedup", "t", "--folders").text
    assert "2 equal folders of 3 files\n            t/a/\n            t/b/\n" in text
    assert text.count("copies of") == 1 and "t/x" in text


def test_a_folder_with_more_contains_the_other():
    write("t/a/more", "4444")
    assert found("t") == found("t/a", "t/b") == [("contained", "t/b", "t/a")]
    assert "t/b/\n            is contained in t/a/\n" in fhash("dedup", "t", "--folders").text


@pytest.mark.parametrize(
    ("extra", "options"),
    [
        (lambda path: write(path, "1"), ("--exclude", "extra")),
        (lambda path: write(path, ""), ("--exclude", "extra")),
        (lambda path: write(f"{path}/file", "1"), ("--exclude", "extra")),
        (lambda path: write(path, "1"), ("--min-size", "2")),
        (lambda path: write(path, ""), ("--exclude-path", "t/a/extra", "--exclude-path=t/b/extra")),
        (os.mkfifo, ()),
        (lambda path: os.symlink(path, path), ()),
    ],
    ids=["excluded", "excluded and empty", "excluded folder", "small", "path", "fifo", "link"],
)
def test_a_folder_with_anything_left_out_is_no_copy(extra, options):
    extra("t/a/extra")
    extra("t/b/extra")
    assert found("t", *options) == [("equal", "t/a/sub", "t/b/sub")]


@pytest.mark.parametrize("name", ["t/b/extra", "t/b/extra/file"])
def test_a_folder_with_anything_unreadable_is_no_copy(name):
    write(name, "1")
    os.chmod("t/b/extra", 0)
    report = unprivileged("dedup", "t", "--folders", "--json", code=2).json
    os.chmod("t/b/extra", 0o700)
    assert matches(report) == [("contained", "t/a", "t/b")]


def test_empty_files_equal_links_and_hard_links_are_no_difference():
    write("t/a/empty", "")
    os.mkdir("t/b/empty")
    write("t/a/linked", "linked")
    os.link("t/a/linked", "t/b/linked")
    for folder in "ab":
        os.symlink("somewhere", f"t/{folder}/link")
    assert found("t") == [("equal", "t/a", "t/b")]


@pytest.mark.parametrize("routes", [("t", "./t"), ("t/a", "t"), ("t", "link"), ("-L", "t", "view")])
def test_a_folder_is_no_copy_of_itself(routes):
    shutil.rmtree("t/b")
    os.mkdir("elsewhere")
    os.symlink("t/a", "link")
    os.mkdir("view")
    for name in ("one", "sub/two", "sub/three"):
        os.link(f"t/a/{name}", f"elsewhere/{os.path.basename(name)}")
        os.symlink(f"../t/a/{name}", f"view/{os.path.basename(name)}")
    assert found(*routes) == []


def test_a_mount_that_was_not_entered_keeps_a_folder_from_being_a_copy():
    with mounting.tmpfs("t/b/disk"):
        write("t/b/disk/file", "only here")
        fhash("sum", "t", "-x", "-o", "m.json")
        assert found("t", "-x") == [("contained", "t/a", "t/b")]
    assert found("--manifest", "m.json") == [("contained", *map(os.path.abspath, ("t/a", "t/b")))]


def test_a_manifest_that_left_things_out_calls_nothing_a_copy():
    write("t/b/secret", "only here")
    fhash("sum", "t", "--exclude", "secret", "-o", "m.json")
    result = fhash("dedup", "--manifest", "m.json", "--folders", "--json")
    assert result.json["folders"] == [] and "not compared" in result.err


def test_a_folder_is_no_copy_of_its_view_through_fuse():
    with mounting.bindfs("t/a", "view"):
        assert found("view", "t/a") == []


def test_recorded_digests_come_with_a_caution():
    fhash("sum", "t", "-o", "m.json")
    assert (
        "do not show later corruption"
        in fhash("dedup", "t", "--folders", "--manifest", "m.json").err
    )
