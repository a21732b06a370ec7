"""verify checks what sum --tree has printed."""

import os
import shutil

import pytest

from harness import fhash, make_tree, rot, unprivileged, write


def list_trees(*words):
    make_tree("t", {"a": "1", "sub/b": "2"})
    write("f", "file")
    write("KEYS", fhash("sum", "--tree", *words).out)


def verdicts(code):
    return fhash("verify", "KEYS", "--json", code=code).verdicts


@pytest.mark.parametrize("options", ["", "-a md5", "-a blake3 --format bsd"])
def test_folders_and_files(options):
    list_trees("t/sub/", "t", "f", *options.split())
    assert "OK: 1 file, 2 folders" in fhash("verify", "KEYS").err
    rot("t/a")
    assert verdicts(1) == {"t": "modified"}
    os.chmod("f", 0o755)
    shutil.rmtree("t/sub")
    assert verdicts(1) == {"t": "modified", "f": "modified", "t/sub/": "missing"}


def test_the_digests_are_shown_and_a_pasted_one_is_checked():
    list_trees("t")
    with open("KEYS") as keys:
        digest = keys.read().split()[0]
    fhash("verify", "--expect", digest, "t")
    write("t/new", "")
    done = fhash("verify", "KEYS", "--details", code=1)
    assert done.text.startswith("modified   t/\n") and f"old {digest}" in done.text


def test_the_list_is_no_part_of_its_tree():
    make_tree(".", {"a": "1"})
    fhash("sum", "--tree", ".", "-o", "KEYS")
    fhash("verify", "KEYS")


def test_an_empty_file_that_became_an_empty_folder_does_not_pass():
    write("e", "")
    write("KEYS", fhash("sum", "e").out)
    os.unlink("e")
    os.mkdir("e")
    assert verdicts(2) == {"e": "undecided"}
    write("KEYS", fhash("sum", "--tree", "e/").out)
    assert verdicts(0) == {}


def test_a_tree_that_cannot_be_read_verifies_nothing():
    list_trees("t")
    os.chmod("t/a", 0)
    assert unprivileged("verify", "KEYS", "--json", code=2).verdicts == {"t": "unreadable"}


def test_the_tree_of_nothing_is_an_error():
    assert fhash("sum", "--tree", "--files-from", write("none", ""), code=2).text == ""
