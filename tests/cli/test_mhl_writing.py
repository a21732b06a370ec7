"""sum --format mhl."""

import os
import shutil
from pathlib import Path

import pytest

from dedup_support import injecting
from harness import fhash, make_tree, needs, rot, unprivileged, unsanitized, write
from mhl_support import (
    CARD,
    EVERY_ALGORITHM,
    EVERY_HASH_OPTION,
    actions,
    ascmhl,
    card,
    findings,
    folder_digests,
    manifests,
    needs_ascmhl,
    seal,
)
from model_mhl import live


@needs_ascmhl
def test_folder_digests_are_those_of_ascmhl():
    for folder in ["ours", "theirs"]:
        make_tree(card(folder), {f"many/{i}": str(i % 7) for i in range(40)})
        os.mkdir(f"{folder}/empty")
        os.symlink("A.txt", f"{folder}/link")
    seal("ours", "-a", EVERY_ALGORITHM)
    ascmhl("create", "theirs", *EVERY_HASH_OPTION)
    (ours,), (theirs,) = manifests("ours"), manifests("theirs")
    assert folder_digests(ours) == folder_digests(theirs)
    assert len(folder_digests(ours)) == 6 * 2 * 6
    assert actions(ours) == actions(theirs)
    fhash("verify", "ours")


@needs_ascmhl
def test_each_tool_continues_the_others_history():
    seal(card("day/card"), "-a", "md5")
    write("day/notes", "notes")
    ascmhl("create", "day")
    card("day/reels/second")
    ascmhl("create", "day/reels/second", "-h", "xxh64")
    make_tree("day", {"card/late.mov": "late", "card/x.tmp": ""})
    assert "1 original, 11 verified" in seal("day", "--exclude", "*.tmp").err
    assert set(actions(manifests("day")[-1])) == {"notes"}
    assert len(manifests("day/card")) == 3
    for folder in ["day", "day/card", "day/reels/second"]:
        assert ascmhl("verify", folder).err == ""
    assert ascmhl("create", "day", "-h", "c4").err == ""
    assert "12 verified" in seal("day").err
    assert (
        folder_digests(manifests("day")[-2]).items() <= folder_digests(manifests("day")[-1]).items()
    )

    rot("day/card/late.mov")
    seal("day", code=1)
    assert "late.mov" in ascmhl("verify", "day", code=11).err


@pytest.mark.parametrize("seed", range(4))
def test_lives_of_a_folder(seed):
    live(seed)


def test_damage_never_becomes_the_record():
    seal(card())
    assert actions(manifests()[0])["A.txt"] == {"xxh128": "original"}
    rot("card/A.txt")
    os.remove("card/A/1.mov")
    for _ in range(2):
        result = seal("card", "-a", "md5", code=1)
        assert "1 failed, 1 missing, 3 verified" in result.err
        assert actions(manifests()[-1])["A.txt"] == {"xxh128": "failed"}
        assert actions(manifests()[-1])["zero"] == {"md5": "verified", "xxh128": "verified"}
    assert findings("card") == {"A.txt": "modified", "A/1.mov": "missing"}
    write("card/A.txt", CARD["A.txt"])
    seal("card", "--exclude", "/A/1.mov")
    assert "OK: 4 files" in fhash("verify", "card").err


@pytest.mark.parametrize("is_sound", [True, False])
def test_a_name_in_another_unicode_form_keeps_its_record(is_sound):
    seal(make_tree("card", {"e\u0301": "one", "f": "two"}))
    os.rename("card/e\u0301", "card/é")
    if not is_sound:
        rot("card/é")
    assert ("2 verified" if is_sound else "1 failed, 1 verified in") in seal(
        code=int(not is_sound)
    ).err
    assert findings("card", code=int(not is_sound)) == ({} if is_sound else {"é": "modified"})


def test_a_first_generation_heeds_a_manifest():
    fhash("sum", card(), "-o", "card/manifest.json")
    rot("card/A.txt")
    assert "card/A.txt: differs from the manifest" in seal(code=2).err
    assert not Path("card/ascmhl").exists()


def test_what_mhl_cannot_hold_is_an_error_and_spoils_only_the_folders_above():
    make_tree(card(), {b"B/\xff/x": "", "B/bell\a": "", "A/line\nbreak\r ": "kept"})
    os.mkfifo("card/B/pipe")
    errors = seal(code=2).err
    assert errors.count("MHL cannot hold") == 4 and "6 original" in errors
    assert {key[0] for key in folder_digests(manifests()[0])} == {"A", "A/sub"}
    assert set(findings("card").values()) == {"added"}


def test_what_is_unreadable_is_not_missing():
    seal(card())
    os.chmod("card/A", 0)
    os.chmod("card/A.txt", 0)
    result = unprivileged("sum", "--format", "mhl", "card", code=2)
    assert "Permission denied" in result.err and "missing" not in result.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["card", "-a", "sha256"], "holds only sha512, md5"),
        (["card", "-o", "x.mhl"], "goes into the folder's ascmhl/"),
        (["card", "card"], "one folder"),
        (["card/A.txt"], "Not a directory"),
        (["empty"], "no file to record"),
    ],
)
def test_refusals_write_nothing(arguments, cause):
    card()
    os.mkdir("empty")
    assert cause in seal(*arguments, code=2).err
    assert not list(Path().rglob("*mhl"))


def test_a_read_only_folder_is_refused_before_it_is_read():
    card().chmod(0o555)
    assert "cannot write in card" in unprivileged("sum", "--format", "mhl", "card", code=2).err


def test_a_signed_chain_vouches_for_every_history():
    fhash("keygen", "-o", "key", "--no-password")
    seal(card("day/card"))
    seal("day", "--sign", "key.key")
    trusted = ("day", "--pubkey", "key.pub")
    assert "OK: 5 files" in fhash("verify", *trusted).err
    # Later generations, which nothing signs, can hide nothing.
    rot("day/card/A.txt")
    seal("day/card", "--exclude", "A.txt")
    assert findings(*trusted) == {"card/A.txt": "modified"}
    rot(manifests("day/card")[1])
    fhash("verify", *trusted, code=3)


@unsanitized
@needs("strace")
@pytest.mark.parametrize("fault", ["signal=KILL", "error=ENOSPC"])
def test_a_history_survives_a_fault_at_any_writing_call(fault):
    """The card's history is continued, and the day's begun."""
    seal(card("start/card"))
    write("start/notes", "notes")
    stops = 0
    for calls in ["?mkdir,mkdirat", "write", "fsync", "?rename,?renameat,renameat2"]:
        for number in range(1, 30):
            shutil.rmtree("day", ignore_errors=True)
            shutil.copytree("start", "day")
            under = injecting(f"{calls}:{fault}:when={number}")
            if seal("day", "-q", under=under, code=None).code == 0:
                break
            stops += 1
            fhash("verify", "day" if manifests("day") else "day/card")
            seal("day")
            assert "warning" not in fhash("verify", "day").err
            assert not list(Path("day").rglob("*fhash-tmp*"))
    assert stops >= 15


def test_a_manifest_and_a_history_heed_each_other():
    make_tree("s", {"a": "one", "b": "two"})
    seal("s")
    write("s/c", "three")
    fhash("sum", "s", "-o", "s/manifest.json")
    rot("s/c")
    assert "would record damage" in seal("s", code=2).err
    rot("s/a")
    os.remove("s/manifest.json")
    fhash("sum", "s", "-o", "m.json", code=1)
