"""A file as people really save it gives the usual result, or a message that names the cause."""

import os
from pathlib import Path

import pytest

from harness import fhash, make_tree, rot, write


@pytest.fixture(autouse=True)
def recorded(in_a_folder_of_its_own):
    fhash("sum", make_tree("t", {"a": "one", "b": "two"}), "-o", "m.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_generation_file(encoding):
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", "t", "-o", "signed.json", "--sign", "k.key")
    command = ("verify", "signed.json", "--pubkey", "k.pub", "--min-generation", "./seen")
    write("seen", "\r\n 2 \r\n  \r\n".encode(encoding))
    assert "older than the required 2" in fhash(*command, code=3).err
    write("seen", "1\n2\n".encode(encoding))
    fhash(*command, code=2)


def test_a_damage_record_with_crlf_and_a_blank_line():
    rot("t/a")
    fhash("verify", "m.json", code=1)
    record = Path("m.json.fhash/damage")
    record.write_bytes(record.read_bytes().replace(b"\n", b"\r\n") + b" \r\n")
    os.utime("t/a")
    assert fhash("verify", "m.json", "--json", code=1).verdicts == {"a": "corrupt"}


def test_names_whose_lines_end_in_cr():
    assert "CR alone" in fhash("sum", "--files-from", write("names", "t/a\rt/b\r"), code=2).err


def test_a_bag_whose_lines_end_in_blanks():
    make_tree("bag/data", {"a": "one", "b ": "two"})
    fhash("sum", "--format", "bagit", "bag")
    for tags in Path("bag").glob("tagmanifest-*"):
        tags.unlink()
    (manifest,) = Path("bag").glob("manifest-*")
    manifest.write_text(manifest.read_text().replace("/a\n", "/a \t\n"))
    assert "is taken for 'data/a'" in fhash("verify", "bag").err


def test_but_no_file_of_a_bag_passes_for_its_lost_twin():
    make_tree("bag/data", {"a": "same", "a ": "same", "100%": "makes it version 0.97"})
    fhash("sum", "--format", "bagit", "bag")
    for lost in (*Path("bag").glob("tagmanifest-*"), "bag/bag-info.txt", "bag/data/a "):
        os.remove(lost)
    assert "listed twice" in fhash("verify", "bag", code=2).err
