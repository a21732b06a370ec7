"""convert replaces a manifest only by itself: no history would keep the old digests."""

from pathlib import Path

import pytest

from harness import fhash, make_tree, rot


@pytest.mark.parametrize(
    "words", ["other.json", "list --root t", "m.json --format gnu", "other.json --format bsd"]
)
def test_the_old_digests_stay(words):
    fhash("sum", make_tree("t", {"a": "good"}), "-o", "m.json")
    recorded = Path("m.json").read_bytes()
    rot("t/a")
    fhash("sum", "t", "-o", "other.json")
    fhash("sum", "a", "-o", "../list", cwd="t")
    assert "is a manifest already" in fhash("convert", *words.split(), "-o", "m.json", code=2).err
    assert Path("m.json").read_bytes() == recorded
