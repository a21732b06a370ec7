"""repair finds a content under any name, or in an earlier generation."""

import json
import os
import shutil
from pathlib import Path

import pytest

from harness import fhash, make_tree, rot, run, write
from repair_support import contents, damage, foretold, noise, record_with_parity

FILES = {"a": noise(20_000), "b": noise(30_000), "c": noise(30_000, 1)}


def record(*options):
    fhash("sum", make_tree("t", FILES), "-o", "m.json", *options)
    return contents("t")


def test_a_content_is_found_under_a_name_that_is_not_recorded():
    record()
    write("t/elsewhere/spare", FILES["a"], None)
    rot("t/a")
    assert foretold("m.json", "--only", "a").verdicts == {"a": "repaired"}
    assert Path("t/a").read_bytes() == FILES["a"]


def rename_all(*pairs):
    for old, new in pairs:
        os.rename(f"t/{old}", f"t/{new}")


def test_a_cycle_of_names_is_undone_only_when_asked_for():
    good = record()
    rename_all("cx", "bc", "ab", "xa")
    assert foretold("m.json").verdicts == {}
    assert foretold("m.json", "--restore", "modified").verdicts == dict.fromkeys("abc", "repaired")
    assert contents("t") == good


def test_a_renumbering_is_undone_and_what_it_displaced_is_found_later():
    good = record()
    rename_all("cd", "bc", "ab")
    assert "b: held the content of a missing file" in foretold("m.json", "--restore=modified").err
    assert foretold("m.json", "--restore=missing").verdicts == {"a": "repaired"}
    os.unlink("t/d")
    assert contents("t") == good


def test_duplicates_and_copies_of_rot_share_one_good_copy():
    os.link(write("t/twin", FILES["a"]), "t/link")
    record()
    write("copy/twin", FILES["a"])
    rot("t/a")
    rot("t/twin")
    shutil.copy("t/a", "t/new")
    repaired = foretold("m.json", "--from", "copy").verdicts
    assert repaired == dict.fromkeys(["a", "link", "new", "twin"], "repaired")
    assert {Path("t", name).read_bytes() for name in repaired} == {FILES["a"]}
    assert os.path.samefile("t/twin", "t/link")


def test_missing_hard_links_come_back_as_the_copy_has_them():
    for name in ("one", "two"):
        os.link(write(f"t/{name}", "text"), f"t/{name}-link")
    record()
    run("cp", "-a", "t", "copy")
    for name in ("one", "one-link", "two"):
        os.unlink(f"t/{name}")
    foretold("m.json", "--from", "copy", "--restore", "missing")
    assert os.path.samefile("t/one", "t/one-link") and os.path.samefile("t/two", "t/two-link")
    assert os.stat("t/one").st_nlink == 2


def test_a_missing_file_brings_back_its_folders_unless_something_is_in_their_place():
    make_tree("t", {"d/e/wanted": "text", "d/other": "more"})
    os.chmod("t/d", 0o751)
    record()
    run("cp", "-a", "t", "copy")
    shutil.rmtree("t/d")
    command = ("m.json", "--from", "copy", "--restore", "missing", "--only", "d/e/wanted")
    write("t/d", "a file")
    assert "no folder d" in foretold(*command, code=2).err
    os.unlink("t/d")
    assert foretold(*command).verdicts == dict.fromkeys(["d", "d/e", "d/e/wanted"], "repaired")
    assert fhash("verify", "m.json", "--json", code=1).verdicts == {"d/other": "missing"}


def take_rot_for_an_edit():
    record_with_parity(FILES)
    damage("t/a", (5000, 10))
    os.utime("t/a", (1_700_000_000, 1_700_000_000))
    write("t/b", "an honest edit", None)
    fhash("update", "m.json")


@pytest.mark.parametrize("name", ["a", "renamed"])
def test_an_earlier_generation_comes_back_only_for_the_named_file(name):
    take_rot_for_an_edit()
    os.rename("t/a", f"t/{name}")
    fhash("update", "m.json")
    edited = contents("t")
    for selection in ((), ("--only", "t")):
        result = foretold("m.json", "--generation", 1, *selection, code=1)
        assert result.verdicts == {name: "modified", "b": "modified"} and "--only" in result.err
    assert contents("t") == edited
    fhash("verify", "m.json")

    assert foretold("m.json", "--generation", 1, "--only", name).verdicts == {name: "repaired"}
    assert contents("t") == edited | {Path("t", name): FILES["a"]}
    assert Path("m.json.fhash/damaged", name).read_bytes() == edited[Path("t", name)]
    assert foretold("m.json").verdicts == {}
    assert fhash("update", "m.json", "--json").verdicts == {name: "modified"}
    fhash("verify", "m.json")


def test_what_was_accepted_under_its_old_mtime_is_no_rot_in_either_direction():
    record()
    shutil.copytree("t", "copy")
    rot("t/a")
    fhash("update", "m.json", "--accept", "a")
    assert foretold("m.json", "--generation=1", "--from=copy", code=1).verdicts == {"a": "modified"}
    fhash("verify", "m.json")
    foretold("m.json", "--generation=1", "--from=copy", "--restore=modified")
    assert fhash("verify", "m.json", "--json", code=1).verdicts == {"a": "modified"}
    assert foretold("m.json").verdicts == {}
    fhash("update", "m.json")
    assert Path("t/a").read_bytes() == FILES["a"]


def test_known_rot_that_was_recorded_needs_no_naming_and_is_never_put_back():
    record()
    shutil.copytree("t", "copy")
    rot("t/a")
    fhash("verify", "m.json", code=1)
    os.rename("m.json.fhash/damage", "damage")
    os.utime("t/a", (1_700_000_000, 1_700_000_000))
    fhash("update", "m.json", "--accept", "a")
    os.rename("damage", "m.json.fhash/damage")
    assert "--generation" in foretold("m.json", "--from", "copy", code=1).err
    assert foretold("m.json", "--from", "copy", "--generation", 1).verdicts == {"a": "repaired"}
    assert "known to be corrupt" in foretold("m.json", "--restore", "modified", code=1).err
    fhash("update", "m.json")
    fhash("verify", "m.json")
    assert Path("t/a").read_bytes() == FILES["a"]


def test_a_signature_does_not_cover_a_history_of_version_1():
    record()
    write("t/a", "an edit", None)
    fhash("update", "m.json")
    (path,) = Path("m.json.fhash/history").iterdir()
    lines = write("m.json.history", path.read_bytes().split(b"\n", 1)[1]).read_bytes()
    shutil.rmtree("m.json.fhash")
    manifest = json.loads(Path("m.json").read_text())
    manifest["history"] = {"since": 1, "start": 0, "bytes": len(lines)}
    manifest.pop("check")
    write("m.json", json.dumps(manifest))
    fhash("repair", "m.json", "--generation", 1, code=1)
    fhash("keygen", "-o", "k", "--no-password")
    fhash("convert", "m.json", "-o", "m.json", "--sign", "k.key")
    refusal = fhash("repair", "m.json", "--generation", 1, "--pubkey", "k.pub", code=3).err
    assert "does not cover the history" in refusal
