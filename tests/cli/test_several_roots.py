"""verify with several roots, where one copy must not pass as two."""

import os
import shutil
from pathlib import Path

import pytest

import mounting
from harness import fhash, make_tree, run

FILES = {"a": "one", "sub/b": "two", "sub/\u00e9": "three"}


@pytest.fixture(autouse=True)
def copies(in_a_folder_of_its_own):
    for copy in ("card", "A", "B"):
        make_tree(copy, FILES)
    fhash("sum", "card", "-o", "m.json", "--content-only")
    fhash("convert", "m.json", "-o", "SUMS")


def verify(record, *roots, options=(), **more):
    return fhash("verify", record, *(f"--root={root}" for root in roots), *options, **more)


@pytest.mark.parametrize("record", ["m.json", "SUMS"])
def test_links_are_no_second_copy(record):
    os.symlink("A", "alias")
    run("cp", "-al", "A", "hard")
    run("cp", "-as", Path("A").resolve(), "soft")
    verify(record, "A", "B")
    for other in ["A", "alias", "hard", "soft"]:
        result = verify(record, "A", "B", other, options=["--assume-separate"], code=2)
        assert f"A/a and {other}/a (and 2 more files) are not separate copies" in result.err


@pytest.mark.parametrize("record", ["m.json", "SUMS"])
def test_one_shared_file_is_enough_however_it_is_spelt(record):
    os.unlink("B/sub/\u00e9")
    os.link("A/sub/\u00e9", "B/sub/e\u0301")
    assert "A/sub/\u00e9 and" in verify(record, "A", "B", code=2).err
    assert "not separate" in verify("-", "A", "B", stdin=Path(record).read_bytes(), code=2).err
    verify("m.json", "A", "B", options=["--only", "a"])


def test_the_copies_of_a_bag():
    shutil.copytree("card", "bag/data")
    make_tree("bag", {"bagit.txt": "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n"})
    fhash("sum", "data", "-o", "manifest-sha256.txt", cwd="bag")
    shutil.copytree("bag", "copy")
    run("cp", "-al", "bag", "hard")
    verify("bag", "bag", "copy")
    assert "not separate" in verify("bag", "bag", "hard", code=2).err


def test_a_view_needs_the_users_word():
    with mounting.bindfs("B", "view"):
        assert "--assume-separate" in verify("m.json", "A", "view", code=2).err
        verify("m.json", "A", "view", options=["--assume-separate"])
        verify("m.json", "B", "view", options=["--assume-separate"], code=2)


def test_another_letter_case_is_no_second_copy():
    with mounting.disk("exfat", "usb") as usb:
        usb.fill({f"copy/{name}": content for name, content in FILES.items()})
        verify("m.json", "A", "usb/copy")
        assert "not separate" in verify("m.json", "usb/copy", "usb/COPY", code=2).err
