"""What any command has seen to be rot stays known to all of them."""

import os
import shutil
from pathlib import Path

import pytest

from harness import FHASH, edit, entries_of, fhash, make_tree, rot, run, unprivileged, write
from trust_support import digests_of, sha256, verdicts

FILES = {"d/a": "alpha", "d/b": "bravo!", "z": "zulu"}
GOOD = {path: sha256(content) for path, content in FILES.items()}
DAMAGE = Path("m.json.fhash/damage")


@pytest.fixture(autouse=True)
def rotten_tree(in_a_folder_of_its_own):
    fhash("sum", make_tree("t", FILES), "-o", "m.json")
    shutil.copytree("t", "backup")
    rot("t/d/a")


def sign():
    fhash("keygen", "-o", "k", "--no-password")
    fhash("convert", "m.json", "-o", "m.json", "--sign", "k.key")


@pytest.mark.parametrize(
    "seer", ["verify m.json", "verify m.json --for 1h", "diff m.json t", "repair m.json"]
)
@pytest.mark.parametrize(
    "recorder", ["update m.json", "update m.json --accept d", "sum t -o m.json"]
)
def test_a_touch_and_a_rename_do_not_hide_it(seer, recorder):
    fhash(*seer.split(), code=1)
    os.rename("t/d/a", "t/d/renamed")
    os.utime("t/d/renamed")
    fhash(*recorder.split(), code=1)
    assert digests_of("m.json")["d/renamed"] == GOOD["d/a"]
    assert fhash("info", "m.json", "--json").json["corrupt"][-1] == "d/renamed"


@pytest.mark.parametrize("command", ["update", "repair"])
def test_a_dry_run_writes_nothing(command):
    fhash(command, "m.json", "-n", code=1)
    assert not DAMAGE.parent.exists()


def test_it_is_known_when_it_comes_back():
    fhash("verify", "m.json", code=1)
    os.rename("t/d/a", "trash")
    fhash("update", "m.json")
    shutil.copy("trash", "t/restored")
    assert verdicts("update", "m.json", code=1) == {"restored": "corrupt"}
    os.remove("m.json")
    fhash("sum", "t", "-o", "m.json", code=1)
    assert digests_of("m.json")["restored"] == GOOD["d/a"]
    fhash("update", "m.json", "--accept", "restored")
    fhash("verify", "m.json")


def test_a_rewrite_is_held_but_an_edit_after_a_repair_is_not():
    fhash("update", "m.json", code=1)
    edit("t/d/a", "rewritten")
    assert verdicts("update", "m.json", code=1) == {"d/a": "modified"}
    assert fhash("info", "m.json", "--json").json["held"] == ["d/a"]
    fhash("repair", "m.json", "--from", "backup", "--restore", "modified")
    edit("t/d/a", "edited at last")
    assert verdicts("update", "m.json", code=0) == {"d/a": "modified"}


def test_rot_in_a_copy_does_not_blame_the_original():
    assert verdicts("verify", "m.json", "--root", "backup", code=0) == {}
    rot("backup/z")
    fhash("verify", "m.json", "--root", "backup", "--only", "z", code=1)
    edit("t/z", "edited")
    assert verdicts("update", "m.json", code=1) == {"d/a": "corrupt", "z": "modified"}
    assert digests_of("m.json")["z"] == sha256("edited")


def test_under_a_signature_it_holds_a_change_but_permits_none():
    sign()
    fhash("verify", "m.json", "--pubkey", "k.pub", code=1)
    os.utime("t/d/a")
    shutil.copy("t/d/a", "t/copy")
    held = {"d/a": "modified", "copy": "added"}
    assert verdicts("update", "m.json", "--sign", "k.key", "--accept", "t", code=1) == held
    assert digests_of("m.json") == GOOD
    fhash("repair", "m.json", "--pubkey", "k.pub", "--from", "backup", code=1)
    assert Path("t/d/a").read_text() != "alpha"


def test_a_damaged_record_stops_updates_and_is_kept():
    fhash("verify", "m.json", code=1)
    write(DAMAGE, DAMAGE.read_text().replace(GOOD["d/a"], GOOD["z"]))
    before = DAMAGE.read_bytes(), Path("m.json").read_bytes()
    for command in ("verify", "update"):
        assert "line 2 is damaged" in fhash(command, "m.json", code=2).err
    assert (DAMAGE.read_bytes(), Path("m.json").read_bytes()) == before


def test_a_check_that_may_not_write_says_so():
    os.chmod(".", 0o555)
    assert "not remembered" in unprivileged("verify", "m.json", code=1).err


def test_shards_that_run_at_once_lose_nothing():
    for path in ("t/d/b", "t/z"):
        rot(path)
    run("sh", "-c", 'for k in 1 2 3 4; do "$0" verify m.json --shard $k/4 & done; wait', FHASH)
    assert fhash("info", "m.json", "--json").json["corrupt"] == list(FILES)


@pytest.mark.parametrize("recorder", ["sum . -o outer.json", "update outer.json"])
def test_an_inner_manifest_is_heeded(recorder):
    os.chdir(make_tree("outer", {"own": "own"}))
    if recorder.startswith("update"):
        fhash("sum", ".", "-o", "outer.json")
    for name in ("t", "m.json"):
        os.rename(f"../{name}", name)
    edit("t/z", "edited")
    fhash(*recorder.split(), code=1)
    recorded = entries_of("outer.json")
    assert recorded["t/d/a"]["digest"] == GOOD["d/a"] and recorded["t/z"]["digest"] == sha256(
        "edited"
    )


def test_an_inner_bag_is_heeded_and_no_bag_is_made_around_rot():
    shutil.copytree("backup", "outer/bag/data")
    fhash("sum", "--format", "bagit", "outer/bag")
    rot("outer/bag/data/z")
    fhash("sum", "--format", "bagit", "outer/bag", code=2)
    fhash("sum", "outer", "-o", "outer.json", code=1)
    fhash("update", "outer.json", code=1)
    assert "bag/data/z" not in entries_of("outer.json")
    fhash("update", "outer.json", "--accept", "bag")
    fhash("verify", "outer.json")

    os.makedirs("transfer/data")
    for name in ("t", "m.json"):
        os.rename(name, f"transfer/data/{name}")
    assert "t/d/a" in fhash("sum", "--format", "bagit", "transfer", code=2).err
    assert os.listdir("transfer") == ["data"]
