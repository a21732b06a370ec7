"""docs/recipes/hand-over.md does what it says."""

import os
from pathlib import Path

import pytest

from harness import entries_of, fhash, make_tree, rot
from recipes import follow


@pytest.fixture(autouse=True)
def collections():
    make_tree("srv/archive", {"private": "p", "letters/a": "a", "letters/d/b": "b"})
    fhash("sum", "srv/archive", "-o", "srv/archive/manifest.json")
    make_tree("srv/received", {"a": "a", "d/b": "b"})
    fhash("sum", "a", "-a", "md5", "--format", "hashdeep", "-o", "hashes.txt", cwd="srv/received")
    os.makedirs("mnt/client")


def test_handing_over():
    follow("hand-over")
    fhash("verify", "mnt/client/letters")
    assert list(entries_of("mnt/client/letters/manifest.json")) == ["a", "d", "d/b"]
    assert '"result":"ok"' in Path("srv/bag.evidence.jsonl").read_text()
    fhash("verify", "srv/received")
    received = entries_of("srv/received/manifest.json")
    assert "mtime" in received["a"] and "sha256" in received["a"]["digests"] and "d/b" in received


def test_rot_is_not_handed_over():
    rot("srv/archive/letters/a")
    with pytest.raises(AssertionError, match="exit 1"):
        follow("hand-over")
    assert not Path("srv/bag").exists()
