"""Modes and owners that a file system cannot hold are no difference."""

import os

import pytest

from harness import fhash, make_tree, write
from mounting import disk, tmpfs

FILES = {"a": "one", "b": "two", "folder/c": "three"}
CHECKS = ["verify m.json --root card", "diff m.json card", "diff t card"]


@pytest.fixture(autouse=True)
def card(in_a_folder_of_its_own):
    fhash("sum", make_tree("t", FILES), "-o", "m.json")
    with disk("exfat", "card") as mount:
        mount.fill(FILES)
        yield


def test_they_bury_no_missing_file():
    os.remove("card/b")
    for command in CHECKS:
        result = fhash(*command.split(), "--json", code=1)
        assert result.verdicts == {"b": "missing"}
        assert "stores no modes or owners" in result.err


def test_another_file_system_below_it_gets_no_allowance():
    with tmpfs("card/folder"):
        write("card/folder/c", "three").chmod(0o600)
        assert fhash(*CHECKS[0].split(), "--json", code=1).verdicts["folder/c"] == "metadata"


def test_nor_does_a_tree_under_rules():
    fhash("sum", "t", "-o", "watched.json", "--rules", write("rules", "/** all\n"))
    found = fhash("verify", "watched.json", "--root", "card", "--json", code=1).verdicts
    assert found["a"] == "metadata"
