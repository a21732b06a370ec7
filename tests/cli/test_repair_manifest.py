"""repair brings back a manifest, its signature and its history, but never an older one."""

import os
import shutil
from pathlib import Path

import pytest

from harness import fhash, make_tree, rot, run, write
from repair_support import contents, damage, foretold, record_with_parity

MANIFEST = Path("t/manifest.json")
HISTORY = Path("t/manifest.json.fhash/history")


def next_generation(*options):
    write(f"t/new{len(os.listdir('t'))}", "new")
    fhash("update", "t", *options)


def archive_and_copy(*options):
    fhash("sum", make_tree("t", {"a": "text", "b": "more text"}), "-o", MANIFEST, *options)
    for _ in range(3):
        next_generation(*options)
    run("cp", "-a", "t", "copy")
    return MANIFEST.read_bytes()


def spoil(how):
    if how == "lost":
        MANIFEST.unlink()
    elif how == "header":
        damage(MANIFEST, (0, 40))
    else:
        text = MANIFEST.read_text()
        at = text.index('"digest":"') + 10
        write(MANIFEST, text[:at] + "01"[text[at] == "0"] + text[at + 1 :])


@pytest.mark.parametrize("how", ["lost", "header", "digit"])
def test_a_manifest_comes_back_from_a_copy_and_the_files_after_it(how):
    good = archive_and_copy()
    spoil(how)
    rot("t/b")
    assert foretold("t", "--from", "copy").verdicts == {
        "manifest.json": "repaired",
        "b": "repaired",
    }
    assert MANIFEST.read_bytes() == good
    assert MANIFEST.stat().st_mode == os.stat("copy/manifest.json").st_mode
    fhash("verify", "t")


@pytest.mark.parametrize("how", ["lost", "header", "digit"])
def test_an_older_copy_does_not_roll_it_back(how):
    archive_and_copy()
    next_generation()
    spoil(how)
    before = contents("t")
    assert "does not replace" in foretold("t", "--from", "copy", code=2).err
    assert contents("t") == before


def test_with_nothing_left_the_newest_copy_is_taken_and_its_history():
    archive_and_copy()
    next_generation()
    run("cp", "-a", "t", "newer")
    good = contents("t")
    run("rm", "-r", MANIFEST, HISTORY.parent)
    result = foretold("t", "--from", "copy", "--from", "newer")
    assert "newer/manifest.json is generation 5; nothing tells" in result.err
    assert contents("t") == good


def test_a_manifest_that_would_lead_to_the_copy_is_refused():
    shutil.copytree(make_tree("t", {"a": "text"}), "copy")
    fhash("sum", "copy", "-o", "copy.json")
    assert "would be the copy" in foretold("m.json", "--from", "copy.json", code=2).err
    fhash("sum", "t", "-o", "m.json")
    os.renames("m.json", "safe/m.json")
    assert foretold("m.json", "--from", "safe").verdicts == {"m.json": "repaired"}


def test_an_empty_folder_gets_no_manifest_unless_its_files_are_to_come_too():
    archive_and_copy()
    os.mkdir("empty")
    assert "none of its files" in foretold("empty", "--from", "copy", code=2).err
    foretold("empty", "--from", "copy", "--restore", "missing")
    fhash("verify", "empty")


@pytest.mark.parametrize("lost", [[""], [".minisig"], ["", ".minisig"]])
def test_a_signed_manifest_and_its_signature_come_back(lost):
    fhash("keygen", "-o", "k", "--no-password")
    archive_and_copy("--sign", "k.key")
    for suffix in lost:
        os.unlink(f"{MANIFEST}{suffix}")
    if "" in lost:
        assert "--pubkey" in fhash("repair", "t", "--from", "copy", code=None).err
    repaired = foretold("t", "--from", "copy", "--pubkey", "k.pub").verdicts
    assert repaired == {f"manifest.json{suffix}": "repaired" for suffix in lost}
    fhash("verify", "t", "--pubkey", "k.pub")


def test_an_older_manifest_does_not_get_its_signature_back():
    fhash("keygen", "-o", "k", "--no-password")
    archive_and_copy("--sign", "k.key")
    next_generation("--sign", "k.key")
    shutil.copy("copy/manifest.json", MANIFEST)
    before = contents("t")
    fhash("repair", "t", "--from", "copy", "--pubkey", "k.pub", code=3)
    assert contents("t") == before


def test_the_history_is_mended_from_its_parity_or_a_copy():
    record_with_parity({"a": "text"}, manifest=MANIFEST)
    for _ in range(3):
        next_generation()
    run("cp", "-a", "t", "copy")
    good = contents(HISTORY)
    files = sorted(good)
    damage(files[1], (100, 1))
    assert list(foretold("t").verdicts.values()) == ["repaired"]
    fhash("update", "t", "--parity", "0")
    for path in files[1:]:
        path.unlink()
    assert list(foretold("t", code=1).verdicts.values()) == ["missing"]
    assert list(foretold("t", "--from", "copy").verdicts.values()) == ["repaired"] * 2
    assert contents(HISTORY) == good
    fhash("verify", "t")
