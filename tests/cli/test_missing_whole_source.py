"""missing looks for all that would go with a source."""

import os
import zipfile

import pytest

from dedup_support import stopped_after
from harness import edit, fhash, make_tree, needs, rot, run, unsanitized, write


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("packed", ["a.tar", "a.zip"])
def test_every_version_of_a_member_is_looked_for_but_only_the_last_is_a_copy(packed):
    for content in ("first", "second", "second"):
        write("t/f", content)
        run("tar", "rf", "a.tar", "-C", "t", "f")
        with zipfile.ZipFile("a.zip", "a") as archive:
            archive.writestr("f", content)
    assert fhash("missing", packed, "--in", "t", code=1).text == f"{packed}/f\n"
    write("old/f", "first")
    fhash("missing", packed, "--in", "t", "--in", "old")
    fhash("missing", "old", "--in", packed, code=1)


def test_strip_takes_names_from_a_source_only_if_no_reference_is_a_list():
    make_tree(".", {"photos/a": "A", "docs/b": "B", "archive/a": "A"})
    write("disk.sha256", run("sha256sum", "photos/a", "docs/b").text)
    write("bucket.sha256", run("sha256sum", "photos/a").text)
    command = ("missing", "disk.sha256", "--strip", "photos/")
    assert fhash(*command, "--offline", "bucket.sha256", code=1).text == "docs/b\n"
    fhash(*command, "--in", "archive", "--assume-separate")


def test_an_mhl_that_ignores_files_does_not_list_all_of_a_source():
    make_tree(".", {"card/a.mov": "A", "card/b.wav": "B", "archive/a.mov": "A"})
    fhash("copy", "card", "--to", "whole", "--format", "mhl")
    fhash("missing", "whole/ascmhl", "--in", "card")
    fhash("sum", "card", "--exclude", "*.wav", "--format", "mhl")
    command = ("missing", "card/ascmhl", "--in", "archive")
    assert "does not list all of the source" in fhash(*command, code=2).err
    fhash(*command, "--exclude", "*.wav")


@unsanitized
@needs("strace")
@pytest.mark.parametrize(
    ("source", "change"),
    [
        ("t", lambda: write("t/sub/new", "new")),
        ("t", lambda: edit("t/a", "B")),
        ("t", lambda: rot("t/a")),
        ("t.tar", lambda: run("tar", "rf", "t.tar", "trace")),
    ],
    ids=["added", "edited", "edited under the old mtime", "appended"],
)
def test_a_source_that_changes_during_the_search_is_an_error(source, change):
    make_tree(".", {"t/a": "A", "archive/a": "A"})
    os.mkdir("t/sub")
    run("tar", "cf", "t.tar", "t")
    with stopped_after("syncfs", source, "--in", "archive", command="missing") as process:
        change()
    assert process.returncode == 2 and "has changed since it was read" in process.errors
