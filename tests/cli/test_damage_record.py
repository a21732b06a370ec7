"""What any command has seen to be rot stays known to all of them."""

import os
import shutil
from pathlib import Path

import pytest

from checking_support import digests_of, sha256, verdicts
from harness import FHASH, edit, entries_of, fhash, make_tree, rot, run, unprivileged, write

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
    assert "cannot save the damage record" in unprivileged("verify", "m.json", code=1).err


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


def zero(path):
    before = os.stat(path)
    Path(path).write_bytes(bytes(before.st_size))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("blank", [bytes(4), b"\xff" * 4])
def test_a_new_blank_file_is_not_repaired_into_one_that_rotted_to_the_same(blank):
    write("t/z", blank, os.stat("t/z").st_mtime)
    fhash("verify", "m.json", code=1)
    write("t/image", blank, mtime=None)
    assert verdicts("update", "m.json", code=1)["image"] == "added"
    assert "image" not in entries_of("m.json")
    fhash("repair", "m.json", "--from", "backup", code=None)
    assert Path("t/image").read_bytes() == blank and Path("t/z").read_text() == "zulu"


@pytest.mark.parametrize("recorder", ["update n.json", "sum . -o outer.json"])
def test_files_with_the_same_rot_each_keep_their_own_digest(recorder):
    os.chdir(make_tree("many", {f"u/old/{n}": f"{n:04}" for n in range(300)}))
    fhash("sum", "u", "-o", "n.json")
    for n in range(300):
        zero(f"u/old/{n}")
    fhash("verify", "n.json", code=1)
    os.rename("u/old", "u/new")
    for n in range(300):
        os.utime(f"u/new/{n}")
    fhash(*recorder.split(), code=1)
    digests = digests_of(recorder.split()[-1])
    found = {Path(path).name: digest for path, digest in digests.items() if "new/" in path}
    assert found == {str(n): sha256(f"{n:04}") for n in range(300)}


def test_a_mark_without_a_row_holds_a_renamed_file():
    fhash("update", "m.json", code=1)
    os.remove(DAMAGE)
    os.rename("t/d/a", "t/renamed")
    os.utime("t/renamed")
    fhash("update", "m.json", code=1)
    assert digests_of("m.json") == GOOD
    fhash("update", "m.json", "--accept", "renamed")
    assert verdicts("update", "m.json", code=0) == {"d/a": "missing"}


def test_an_unsigned_row_does_not_soften_a_signed_mark():
    sign()
    fhash("update", "m.json", "--sign", "k.key", code=1)
    write(DAMAGE, DAMAGE.read_text().replace('"status":"corrupt"', '"status":"held"'))
    os.utime("t/d/a")
    fhash("update", "m.json", "--sign", "k.key", "--accept", "d", code=1)
    assert digests_of("m.json") == GOOD


def test_an_unsigned_row_does_not_get_a_mark_signed():
    fhash("verify", "m.json", code=1)
    row = DAMAGE.read_bytes()
    fhash("update", "m.json", "--accept", "d/a")
    sign()
    write(DAMAGE, row)
    fhash("update", "m.json", "--sign", "k.key")
    assert "corrupt" not in entries_of("m.json")["d/a"]


@pytest.mark.parametrize("is_kept", [False, True])
def test_a_draft_accepts_rot_only_once_it_is_in_place(is_kept):
    fhash("verify", "m.json", code=1)
    os.utime("t/d/a")
    fhash("update", "m.json", "--accept", "d/a", "-o", "draft.json")
    if is_kept:
        os.rename("draft.json", "m.json")
    assert verdicts("update", "m.json", code=int(not is_kept)) == (
        {} if is_kept else {"d/a": "corrupt"}
    )


def test_an_update_from_a_copy_settles_nothing_in_the_original():
    fhash("verify", "m.json", code=1)
    edit("t/d/a", "rewritten")
    fhash("update", "m.json", "--root", "backup")
    fhash("update", "m.json", code=1)
    assert digests_of("m.json") == GOOD


@pytest.mark.parametrize("command", ["sum t -o m.json -a blake3", "update m.json"])
def test_no_narrower_scope_drops_its_digest(command):
    fhash("verify", "m.json", code=1)
    assert "would drop its digest" in fhash(*command.split(), "--exclude", "a", code=2).err
    assert digests_of("m.json") == GOOD


def test_a_moved_hard_link_of_rot_is_accepted_as_it_was_reviewed():
    os.link("t/z", "t/link")
    fhash("update", "m.json", code=1)
    rot("t/z")
    os.rename("t/z", "t/moved")
    write("findings", fhash("verify", "m.json", "--json", code=1).out)
    fhash("update", "m.json", "--accept-from", "findings")
    fhash("verify", "m.json")
