"""convert --only and convert A B: digests, rot and parity go along, and no file is read."""

import json
import os
import shutil
from pathlib import Path

import pytest

from harness import edit, entries_of, fhash, make_tree, rot, write
from repair_support import noise

PART = "t/p/manifest.json"


@pytest.fixture(autouse=True)
def archive():
    files = {"p/a": noise(9000, 1), "p/d/b": noise(9000, 2), "p.x": "x", "q/c": noise(9000, 3)}
    return make_tree("t", files)


def header_of(manifest):
    return json.loads(Path(manifest).read_bytes())


def split(folder="p", **options):
    part = f"t/{folder}/manifest.json"
    return fhash("convert", "m.json", "--only", folder, "-o", part, **options)


def merge(**options):
    return fhash("convert", "p.json", "q.json", "-o", "both.json", **options)


def findings(manifest, code=1):
    verdicts = fhash("verify", manifest, "--json", code=code).verdicts
    return {path: status for path, status in verdicts.items() if status != "ok"}


@pytest.mark.parametrize("name", ["p", "p/", "t/p", "./t/p"])
def test_a_part_is_what_sum_would_have_written(name):
    write("t/p/big", bytes(70 << 20))
    fhash("sum", "t", "-o", "m.json")
    fhash("sum", "t/p", "-o", "fresh.json")
    os.rename("t", "away")
    fhash("convert", "m.json", "--only", name, "-o", "part.json")
    assert "checkpoints" in entries_of("part.json")["big"]
    for key in ["entries", "top", "scope", "root"]:
        assert header_of("part.json")[key] == header_of("fresh.json")[key]


def test_a_part_travels_with_its_rot_and_its_parity():
    write("t/p/big", noise(3_000_000, 4))
    fhash("sum", "t", "--parity", "10%", "-o", "m.json")
    rot("t/p/a")
    fhash("verify", "m.json", code=1)
    os.utime("t/p/a")  # only the damage record can now tell it from an edit
    rot("t/p/big")
    split()
    shutil.move("t/p", "client")
    assert findings("client") == {"a": "corrupt", "big": "corrupt"}
    fhash("update", "client", code=1)
    fhash("repair", "client")
    assert Path("client/a").read_bytes() == noise(9000, 1)
    assert findings("client", code=0) == {}


def test_rot_from_elsewhere_is_known_without_its_name():
    fhash("sum", "t", "-o", "m.json")
    rot("t/q/c")
    fhash("verify", "m.json", code=1)
    split()
    assert "q/c" not in Path(f"{PART}.fhash/damage").read_text()
    shutil.copy("t/q/c", "t/p/new")
    fhash("update", PART, code=1)
    assert "new" not in entries_of(PART)


def test_a_held_change_stays_held_and_no_worse():
    fhash("sum", "t", "-o", "m.json")
    write("t/p/a", "shorter")
    fhash("update", "m.json", code=1)
    os.utime("t/p/a")
    split()
    fhash("update", PART, code=1)
    fhash("update", PART, "--accept", "t/p")


def test_excludes_and_rules_mean_the_same_in_a_part_and_when_merged_again():
    left_out = ["p/tmp", "p/d/x.o", "p/d/my cache/y", "p/d/z.bak", "q/junk"]
    make_tree("t", dict.fromkeys([*left_out, "p/d/tmp", "p/junk", "q/tmp", "p/d/db"], "x"))
    write("rules", "/*/d/db perms\nq/ content\n/q/junk skip\n")
    excludes = [f"--exclude={glob}" for glob in ["/p/tmp", "*.o", "p/*/my cache/", "**/d/*.bak"]]
    fhash("sum", "t", *excludes, "--rules", "rules", "-o", "m.json")
    edit("t/p/d/db", "free to change")
    os.chmod("t/q/c", 0o600)
    for folder in "pq":
        fhash("convert", "m.json", "--only", folder, "-o", f"{folder}.json")
        assert findings(f"{folder}.json", code=0) == {}
    merge()
    assert findings("both.json", code=0) == {}
    whole = entries_of("m.json")
    del whole["p.x"]
    assert entries_of("both.json") == whole
    write("t/q/new", "new")
    assert findings("both.json") == {"q/new": "added"}


def test_a_part_of_several_operands_or_as_a_list():
    fhash("sum", "--root", "t", "t/p/d", "t/q", "-o", "m.json")
    split()
    assert list(entries_of(PART)) == ["d", "d/b"]
    assert findings(PART, code=0) == {}
    assert fhash("convert", "m.json", "--only", "q").text.split()[1:] == ["c"]


def test_what_cannot_be_split_off_writes_nothing():
    fhash("sum", "t", "-o", "m.json")
    fhash("convert", "m.json", "-o", "list")
    for words, cause in [
        ("m.json --only nowhere", "not in the manifest"),
        ("m.json --only p/a", "not a folder"),
        ("m.json --only /usr", "not inside"),
        ("m.json --only p --generation 1", "does not go with"),
        ("m.json --only p --only q", "one folder"),
        ("list --only p", "for manifests"),
    ]:
        assert cause in fhash("convert", *words.split(), "-o", "part.json", code=2).err
    write("m.json.fhash/damage", "garbled")
    assert "record of corrupt files" in split(code=2).err
    assert not list(Path().glob("part.json*")) and not list(Path().glob(f"{PART}*"))


def test_no_manifest_is_replaced():
    fhash("sum", "t", "-o", "m.json")
    before = Path("m.json").read_bytes()
    assert "remove it" in fhash("convert", "m.json", "--only", "p", "-o", "m.json", code=2).err
    assert Path("m.json").read_bytes() == before


def test_merged_manifests_keep_rot_and_parity_under_the_digest_they_share():
    fhash("sum", "t/p", "-a", "sha512,sha256", "--parity", "10%", "-o", "p.json")
    fhash("sum", "t/q", "--parity", "5%", "-o", "q.json")
    rot("t/p/a")
    fhash("verify", "p.json", code=1)
    os.utime("t/p/a")
    rot("t/q/c")
    assert "only its digests by sha256" in merge().err
    assert findings("both.json") == {"p/a": "corrupt", "q/c": "corrupt"}
    fhash("update", "both.json", code=1)
    fhash("repair", "both.json")
    assert findings("both.json", code=0) == {}


def test_parity_that_one_part_lacks_is_made_by_the_next_update():
    fhash("sum", "t/p", "-o", PART)
    fhash("sum", "t/q", "--parity", "5%", "-o", "q.json")
    said = fhash("convert", "t/p", "q.json", "-o", "t/manifest.json").err
    assert "no parity yet for 2 files" in said and "counts as a new file" in said
    fhash("update", "t")
    assert findings("t", code=0) == {}


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ("t", "overlap"),
        ("t/p", "overlap"),
        ("t/p/d", "overlap"),
        ("t/q -a md5", "update -a"),
        ("t/q --xattrs", "--xattrs"),
        ("t/q --exclude * --exclude !c", "!c"),
        ("t/q --shard 1/2", "shard"),
    ],
)
def test_what_cannot_be_merged_writes_nothing(other, cause):
    fhash("sum", "t/p", "-o", "p.json")
    fhash("sum", *other.split(), "-o", "q.json")
    assert cause in merge(code=2).err
    assert not list(Path().glob("both.json*"))
