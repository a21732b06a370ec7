"""What a release leaves between runs is taken up by every later one. Never edit tests/frozen."""

import hashlib
import json
import os
import shutil
import time
from pathlib import Path

import pytest

from harness import PROJECT, entries_of, fhash, make_tree, write

FROZEN = PROJECT / "tests/frozen"
MIB = 1 << 20
# The image as the samples knew it.
MTIME = "2026-01-02T00:00:00.000000000Z"
CTIME = "2026-12-31T08:03:26.185032108Z"


def make_image():
    """Returns its ctime, as fhash writes it."""
    image = write("t/image", bytes(range(256)) * (1 << 16) + b"?", mtime=1_767_312_000)
    time.sleep(0.05)  # until that can no longer hide a write
    seconds, rest = divmod(image.stat().st_ctime_ns, 10**9)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{rest:09}Z"


def test_a_scrub_goes_on_at_its_bookmark():
    state = (FROZEN / "unfinished/scrub.state").read_text().replace(CTIME, make_image())
    write("state", state.replace('"/srv/sample"', json.dumps(os.path.realpath("t"))))
    fhash("sum", "t", "-o", "m.json")
    result = fhash("verify", "m.json", "--state", "state", "--json")
    assert result.json["scrub"]["pass_ended"] and "12.0 MiB read" in result.err


def rekeyed(journal, path, ctime):
    """The journal with its keys and checks made anew, as fhash-journal(5) describes them."""

    def xxh(algorithm, text):
        return fhash("sum", "-a", algorithm, "--format", "bsd", stdin=text.encode()).text.split()[
            -1
        ]

    key = xxh("xxh128", f"{16 * MIB + 1} {MTIME} {ctime} {path}")
    header, *lines = journal.splitlines()
    for old, digest, _ in map(str.split, lines):
        line = f"{key[:-1] + '+' if old.endswith('+') else key} {digest}"
        header += f"\n{line} {xxh('xxh3', line)}"
    return header + "\n"


def test_a_journal_gives_a_file_with_its_checkpoints():
    journal = (FROZEN / "unfinished/journal").read_text()
    assert rekeyed(journal, "/srv/sample/image", CTIME) == journal
    ctime = make_image()
    write("m.json.fhash/journal", rekeyed(journal, os.path.realpath("t/image"), ctime))
    resumed = fhash("sum", os.path.realpath("t"), "--resume", "-o", "m.json").err
    assert "has 1 file" in resumed and "MiB read" not in resumed
    entry, known = (
        entries_of(m)["image"] for m in ("m.json", FROZEN / "checkpoints/manifest.json")
    )
    assert entry["digest"] == hashlib.sha256(Path("t/image").read_bytes()).hexdigest()
    assert entry["checkpoints"] == known["checkpoints"]


@pytest.mark.parametrize("stage", ["copy-probing", "copy-drafting"])
def test_a_killed_copy_is_finished_and_cleared_up(stage):
    shutil.copytree(FROZEN / "unfinished" / stage, "A")
    assert list(Path("A").glob("*.fhash-tmp-copy"))
    fhash("copy", make_tree("card", {"clip": "whole\n"}), "--to", "A")
    assert sorted(os.listdir("A")) == ["clip", "manifest.json"]
    fhash("verify", "A")


def test_what_dedup_has_moved_counts_as_no_copy():
    make_tree("photos", {"a": "same\n"})
    shutil.copytree(FROZEN / "moved", "disk/old")
    fhash("missing", "photos", "--in", "disk", code=1)
    os.remove("disk/old/.fhash-moved")
    fhash("missing", "photos", "--in", "disk")
