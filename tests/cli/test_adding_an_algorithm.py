"""update -a: a new digest comes only from a read that also gives the recorded one."""

import hashlib
import os
from pathlib import Path

import pytest

from harness import edit, entries_of, fhash, make_tree, rot, write
from repair_support import noise

FILES = {"a": noise(9000, 1), "d/b": noise(9000, 2), "empty": b""}
ADD = ("update", "m.json", "-a", "sha512")


@pytest.fixture(autouse=True)
def archive():
    make_tree("t", FILES)
    fhash("sum", "t", "--parity", "10%", "-o", "m.json")


def assert_has_both_digests():
    for path, entry in entries_of("m.json").items():
        if entry["type"] == "file":
            content = Path("t", path).read_bytes()
            assert entry["digest"] == hashlib.sha256(content).hexdigest()
            assert entry["digests"] == {"sha512": hashlib.sha512(content).hexdigest()}


def test_every_file_gains_a_digest_and_keeps_its_parity():
    os.rename("t/a", "t/d/a")
    write("t/new", "new")
    fhash(*ADD, "--trust-moves", "--resume")
    assert_has_both_digests()
    fhash("verify", "m.json")
    assert "d/b" not in fhash("log", "m.json").text
    assert not fhash(*ADD, "--json").json_lines[-1]["changed"]
    rot("t/d/b")
    fhash("repair", "m.json")
    assert Path("t/d/b").read_bytes() == FILES["d/b"]


def test_a_big_file_keeps_its_checkpoints():
    write("t/big", bytes(70 << 20))
    fhash("update", "m.json", "--parity", "0")
    before = entries_of("m.json")["big"]["checkpoints"]
    fhash(*ADD)
    assert_has_both_digests()
    after = entries_of("m.json")["big"]["checkpoints"]
    assert [(both[:64], len(both)) for both in after] == [(one, 64 + 128) for one in before]


@pytest.mark.parametrize("options", [[], ["-n"], ["--add-only"], ["--accept", "t/d"]])
def test_rot_stops_it_until_it_is_repaired(options):
    before = Path("m.json").read_bytes()
    rot("t/a")
    assert fhash(*ADD, *options, "--json", code=2).verdicts["a"] == "corrupt"
    assert Path("m.json").read_bytes() == before
    fhash("repair", "m.json")
    fhash(*ADD, *options)
    fhash("verify", "m.json")


def test_the_rot_that_it_finds_is_remembered_and_can_be_accepted():
    rot("t/a")
    fhash(*ADD, code=2)
    os.utime("t/a")
    fhash(*ADD, code=2)
    os.chmod("t/d/b", 0o600)
    fhash(*ADD, "--accept", "t/a")
    assert_has_both_digests()
    assert fhash("verify", "m.json", "--json", code=1).verdicts["d/b"] == "metadata"


def test_earlier_generations_can_still_be_rebuilt_and_repaired():
    first = entries_of("m.json")
    edit("t/a", FILES["a"])
    fhash("update", "m.json")
    fhash(*ADD)
    edit("t/a", b"?" + FILES["a"][1:])
    fhash("update", "m.json")
    fhash("convert", "m.json", "--generation", "1", "-o", "first.json")
    assert entries_of("first.json") == first
    fhash("repair", "m.json", "--generation", "1", "--restore", "modified")
    assert Path("t/a").read_bytes() == FILES["a"]
