"""A manifest's folder, with history 2 and damage record 1. Never edit tests/frozen."""

import shutil

from checking_support import sha256, verdicts
from harness import PROJECT, fhash, make_tree


def test_its_history_and_its_damage_are_known():
    shutil.copytree(PROJECT / "tests/frozen/baseline-v1", "t")
    make_tree("t", {"a/b.txt": "edited", "a/rotten": "gxod", "held": "who", "mended": "mXnded"})
    first = fhash("convert", "t", "--generation", "1").text
    assert f"{sha256('abc')}  a/b.txt\n" in first and f"{sha256('dropped')}  dropped\n" in first
    assert verdicts("update", "t", code=1) == {
        "a/rotten": "corrupt",
        "held": "modified",
        "mended": "corrupt",
    }
    assert fhash("info", "t", "--json").json["held"] == ["held"]
