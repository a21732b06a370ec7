"""A big file is checked in pieces, by checkpoints on which nothing rests."""

import hashlib
import json
import os
import random
import shutil
import time
from pathlib import Path

import pytest

from checking_support import strace, verdicts
from harness import PROJECT, entries_of, fhash, write

MIB = 1 << 20
PIECE = 4 * MIB
CONTENT = random.Random(1).randbytes(6 * PIECE + 100)


@pytest.fixture(autouse=True)
def recorded(in_a_folder_of_its_own):
    write("t/image", CONTENT)
    write("t/note", "small")
    fhash("sum", "t", "-o", "m.json")


def damage(path, *offsets):
    before = os.stat(path)
    with open(path, "r+b") as file:
        for offset in offsets:
            file.seek(offset)
            file.write(bytes([CONTENT[offset] ^ 0xFF]))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def checkpoints(manifest="m.json", path="image"):
    return entries_of(manifest)[path].get("checkpoints")


def replace_checkpoints(new):
    old = json.dumps(checkpoints(), separators=(",", ":"))
    write("m.json", Path("m.json").read_text().replace(old, json.dumps(new, separators=(",", ":"))))


def test_only_a_manifest_has_them_and_only_for_big_files():
    assert entries_of("m.json")["image"]["digest"] == hashlib.sha256(CONTENT).hexdigest()
    assert [len(state) for state in checkpoints()] == [64] * 6
    assert checkpoints(path="note") is None
    write("t/image", CONTENT[::-1], mtime=None)
    said = fhash("update", "m.json", "--json").text + fhash("log", "m.json", "--json").text
    assert "checkpoints" not in said
    fhash("sum", "t", "-o", "fresh.json")
    assert checkpoints() == checkpoints("fresh.json")


@pytest.mark.parametrize(
    ("algorithms", "digits"), [("sha384", 128), ("md5,sha1,sha256", 136), ("sha256,blake3", 0)]
)
def test_each_algorithm_has_its_whole_state_in_them(algorithms, digits):
    fhash("sum", "t", "-a", algorithms, "-o", "n.json")
    assert [len(state) for state in checkpoints("n.json") or [""] * 6] == [digits] * 6
    fhash("verify", "n.json")
    if algorithms.startswith("md5"):
        fhash("convert", "n.json", "-a", "sha256", "-o", "narrow.json")
        assert checkpoints("narrow.json") == checkpoints()
    damage("t/image", 0)
    assert verdicts("verify", "n.json", code=1) == {"image": "corrupt"}


@pytest.mark.parametrize("command", ["verify m.json", "verify m.json --for 1h", "diff m.json t"])
def test_damage_is_located_without_parity(command):
    damage("t/image", PIECE + 5, len(CONTENT) - 1)
    line = fhash(*command.split(), "--json", code=1).json_lines[0]
    assert line["ranges"] == [
        {"offset": PIECE, "length": PIECE},
        {"offset": 6 * PIECE, "length": 100},
    ]
    assert "repairable" not in line
    assert line["new"]["digest"] == hashlib.sha256(Path("t/image").read_bytes()).hexdigest()
    assert f"image: bytes {PIECE}-{2 * PIECE - 1}, " in fhash(*command.split(), code=1).text


@pytest.mark.parametrize("algorithms", ["sha256", "sha224,md5"])
def test_a_resumed_run_keeps_them(algorithms):
    words = ("sum", "t", "-a", algorithms, "--resume", "-o")
    time.sleep(0.05)  # a file is journaled only once its ctime can no longer hide a write
    fhash(*words, "whole.json")
    # The manifest cannot take its place, so the journal stays.
    calls = "?rename,?renameat,renameat2"
    failing = strace("-e", f"trace={calls}", "-e", f"inject={calls}:error=EIO")
    fhash(*words, "n.json", under=failing, code=2)
    resumed = fhash(*words, "n.json")
    assert "has 2 files" in resumed.err and " read in " not in resumed.err
    assert checkpoints("n.json") == checkpoints("whole.json") is not None


def test_those_of_the_frozen_sample_still_hold():
    shutil.copytree(PROJECT / "tests/frozen/checkpoints", "old")
    write("old/image", bytes(range(256)) * (1 << 16) + b"?")
    line = fhash("verify", "old", "--content-only", "--json", code=1).json_lines[0]
    assert line["ranges"] == [{"offset": 4 * PIECE, "length": 1}]


def test_an_edit_costs_one_piece_more_where_they_are_read_in_order():
    write("t/image", b"!" + CONTENT[1:], mtime=None)
    time.sleep(0.05)  # or it would be read twice for being so new
    assert " 28.0 MiB read" in fhash("update", "m.json", "--bwlimit", "1G").err


def test_a_wrong_one_is_named():
    replace_checkpoints(checkpoints()[::-1])
    assert "image: is intact, but" in fhash("verify", "m.json").err


FORGERIES = {
    "reversed": lambda states: states[::-1],
    "one too few": lambda states: states[1:],
    "no hex": lambda states: ["z" * 64, *states[1:]],
    "numbers": lambda states: list(range(6)),
    "no list": lambda states: {"of": states},
}


@pytest.mark.parametrize("forge", FORGERIES.values(), ids=FORGERIES)
def test_wrong_ones_change_no_verdict_and_the_next_sum_mends_them(forge):
    right = checkpoints()
    replace_checkpoints(forge(right))
    fhash("verify", "m.json")
    shutil.copytree("t", "backup")
    damage("t/image", 3 * PIECE)
    damage("backup/image", PIECE)
    assert verdicts("verify", "m.json", code=1) == {"image": "corrupt"}
    fhash("repair", "m.json", "--from", "backup")
    assert Path("t/image").read_bytes() == CONTENT
    fhash("sum", "t", "-o", "m.json")
    assert checkpoints() == right


def test_those_of_the_rotten_bytes_do_not_let_them_pass():
    damage("t/image", 0)
    fhash("sum", "t", "-o", "rotten.json")
    replace_checkpoints(checkpoints("rotten.json"))
    assert verdicts("verify", "m.json", code=1) == {"image": "corrupt"}


def test_two_copies_with_more_disputes_than_one_search_could_try():
    shutil.copytree("t", "backup")
    places = range(12345, len(CONTENT), MIB)
    damage("t/image", *places[::2])
    damage("backup/image", *places[1::2])
    fhash("repair", "m.json", "--from", "backup")
    assert Path("t/image").read_bytes() == CONTENT


class TestAScrub:
    def step(self, code=0):
        """Too slow to get through the file in its time."""
        time.sleep(0.05)  # a file gets no bookmark while its ctime could still hide a write
        slowly = ("--for", "0.01s", "--bwlimit", "40M")
        last = fhash("verify", "m.json", "--state", "s", *slowly, "--json", code=code).json_lines[
            -1
        ]
        return last["scrub"]

    def offset(self):
        return sum(
            mark["offset"] for mark in json.loads(Path("s").read_text()).get("bookmarks", [])
        )

    def test_stops_and_goes_on_inside_a_file(self):
        offsets = []
        for _ in range(7):  # each run gets through a piece at least
            if self.step()["covered_files"] > 0:
                break
            offsets.append(self.offset())
        assert len(offsets) > 2 and offsets[0] < offsets[1] < offsets[2]
        assert self.offset() == 0

    def test_finds_damage_beyond_its_bookmark(self):
        damage("t/image", 5 * PIECE)
        self.step()
        assert 0 < self.offset() < 5 * PIECE
        assert verdicts("verify", "m.json", "--state", "s", code=1) == {"image": "corrupt"}

    def test_starts_over_in_a_file_that_has_been_written(self):
        self.step()
        damage("t/image", 0)
        assert verdicts("verify", "m.json", "--state", "s", code=1) == {"image": "corrupt"}

    def test_is_not_held_up_by_a_file_that_changes_between_runs(self):
        self.step()
        os.link("t/image", "link")
        assert self.step()["covered_files"] > 0

    def test_reads_all_of_a_file_that_is_known_to_be_corrupt(self):
        self.step()
        damage("t/image", 0)
        # Rot moves no ctime.
        state, ctime = json.loads(Path("s").read_text()), os.stat("t/image").st_ctime_ns
        whole = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(ctime // 10**9))
        state["bookmarks"][0]["ctime"] = f"{whole}.{ctime % 10**9:09}Z"
        write("s", json.dumps(state))
        fhash("verify", "m.json", code=1)
        assert verdicts("verify", "m.json", "--state", "s", code=1) == {"image": "corrupt"}

    def test_starts_over_under_other_checkpoints(self):
        write("u/image", b"!" + CONTENT[1:])
        write("u/note", "small")
        fhash("sum", "u", "-o", "other.json")
        self.step()
        os.remove("m.json")
        fhash("convert", "other.json", "--root", "t", "-o", "m.json")
        assert verdicts("verify", "m.json", "--state", "s", code=1) == {"image": "corrupt"}
