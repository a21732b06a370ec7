"""`sum -o` loses nothing that the manifest in its place knew."""

import os
from pathlib import Path

import pytest

from harness import edit, fhash, make_tree, rot, write


@pytest.fixture(autouse=True)
def tree():
    return make_tree("t", {"a": "alpha", "b": "beta", "d/c": "gamma"})


def test_a_manifest_that_has_lost_its_beginning_stays():
    fhash("sum", "t", "-o", "m.json")
    damaged = bytes(32) + Path("m.json").read_bytes()[32:]
    write("m.json", damaged)
    assert "remove it" in fhash("sum", "t", "-o", "m.json", code=2).err
    assert Path("m.json").read_bytes() == damaged


def test_an_empty_file_is_replaced_unless_it_has_a_folder():
    fhash("sum", "t", "-o", write("m.json", ""))
    edit("t/a", "edited")
    fhash("update", "m.json")
    fhash("sum", "t", "-o", write("m.json", ""), code=2)


def test_another_algorithm_is_added_so_that_rot_stays_known():
    fhash("sum", "t", "-a", "sha512", "-o", "m.json")
    rot("t/a")
    fhash("verify", "m.json", code=1)
    rotten = Path("t/a").read_bytes()
    rot("t/a")
    fhash("sum", "t", "-o", "m.json")
    assert "sha512, sha256" in fhash("log", "m.json").text
    edit("t/a", rotten)
    assert fhash("update", "m.json", "--json", code=1).verdicts == {"a": "corrupt"}


def test_fewer_operands_drop_no_file_that_is_there():
    fhash("sum", "t", "-o", "m.json")
    assert "records b" in fhash("sum", "t/a", "t/d", "-o", "m.json", code=2).err
    os.remove("t/b")
    fhash("sum", "t/a", "t/d", "-o", "m.json")


def test_the_findings_of_a_watched_system_are_not_signed_unasked():
    fhash("keygen", "-o", "k", "--no-password")
    command = ("sum", "t", "--rules", write("rules", "/** all"), "-o", "m.json", "--sign", "k.key")
    fhash(*command)
    fhash(*command)
    edit("t/a", "planted")
    assert "--accept" in fhash(*command, code=2).err
    fhash("verify", "m.json", "--pubkey", "k.pub", code=1)
