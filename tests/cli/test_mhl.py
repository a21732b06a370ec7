"""MHL 1.1 files and ASC MHL histories as lists."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import PROJECT, entries_of, fhash, make_tree, rot, write
from mhl_support import (
    CARD,
    EVERY_ALGORITHM,
    EVERY_HASH_OPTION,
    ascmhl,
    card,
    findings,
    legacy_mhl,
    manifests,
    md5_of,
    needs_ascmhl,
    seal,
)

ABC = {
    "md5": "900150983cd24fb0d6963f7d28e17f72",
    "sha1": "a9993e364706816aba3e25717850c26c9cd0d89d",
    "xxhash64be": "44bc2cf5ad770999",
    "xxhash64": "990977adf52cbc44",
}


def test_each_digest_of_mhl_1():
    make_tree("roll", {f"d/{kind}": "abc" for kind in ABC})
    records = [(f"d/{kind}", f"<size>3</size><{kind}>{ABC[kind]}</{kind}>") for kind in ABC]
    write("roll/roll.mhl", legacy_mhl(*records))
    assert "OK: 4 files" in fhash("verify", "roll/roll.mhl").err
    for kind in ABC:
        rot(f"roll/d/{kind}")
    assert findings("roll/roll.mhl") == {f"d/{kind}": "modified" for kind in ABC}


def test_mhl_1_is_about_its_own_folder_wherever_it_is_named():
    make_tree(".", {"a": "abc", "copy/a": "abd", "copy/x.mhl": legacy_mhl(("a", md5_of("abc")))})
    assert findings("copy/x.mhl") == {"a": "modified"}
    fhash("verify", "copy/x.mhl", "--root", ".")
    fhash("verify", "-", stdin=Path("copy/x.mhl").read_bytes())


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
        lambda text: text.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        lambda text: text.replace("\n", "\r\n").replace("d/", "d\\").encode(),
        lambda text: ("\n " + text.replace("<md5>", "<md5>\n").replace("é", "e\u0301")).encode(),
    ],
)
def test_an_mhl_file_as_it_is_saved(saved):
    write("d/é&", "abc")
    write("x.mhl", saved(legacy_mhl(("d/é&amp;", md5_of("abc")))))
    assert "OK: 1 file" in fhash("verify", "x.mhl").err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            legacy_mhl(("a", "<size>3</size><null/>")),
            "line 3: a cannot be checked: it has no digest",
        ),
        (legacy_mhl(("a", "<xxhash>0852579327</xxhash>")), "XXH32, which fhash lacks"),
        (legacy_mhl(("a", "<md5>9001</md5>")), "line 5: <md5> holds no digest"),
        (legacy_mhl(("a", md5_of("abc")), ("a", md5_of("x"))), "a is listed twice"),
        (legacy_mhl(("a", md5_of("abc")))[:-12], "cut short"),
        (legacy_mhl(("a & b", md5_of("abc"))), "bare &"),
        (legacy_mhl(("a", md5_of("abc"))).replace("1.1", "3.0"), "version '3.0' is not known"),
        (legacy_mhl(("a", "<a>" * 100)), "nested too deeply"),
        (legacy_mhl(("a", f"<a b='{'x' * 5_000_000}'/>")), "longer than 4"),
        (legacy_mhl(), "holds no checksums"),
        ('<!DOCTYPE hashlist [<!ENTITY a "b">]><hashlist version="1.1"/>', "DTD"),
        ("<html/>", "not an MHL file"),
    ],
    ids=lambda value: value[-25:],
)
def test_what_cannot_be_checked_is_an_error(text, cause):
    make_tree(".", {"a": "abc", "x.mhl": text})
    assert cause in fhash("verify", "x.mhl", code=2).err


def test_a_file_without_a_digest_keeps_a_list_from_being_converted():
    make_tree(".", {"a": "abc", "x.mhl": legacy_mhl(("a", md5_of("abc")), ("b", "<null/>"))})
    assert ", 1 file checked" in fhash("verify", "x.mhl", code=2).err
    fhash("convert", "x.mhl", "-o", "MD5SUMS", code=2)
    assert not Path("MD5SUMS").exists()


@needs_ascmhl
def test_a_history_by_ascmhl_with_every_algorithm():
    card()
    ascmhl("create", "card", *EVERY_HASH_OPTION)
    assert "OK: 5 files" in fhash("verify", "card").err
    made = fhash("sum", *CARD, "-a", EVERY_ALGORITHM, cwd="card").text
    converted = fhash("convert", "card", "--format", "bsd").text
    assert sorted(converted.splitlines()) == sorted(made.splitlines())

    rot("card/A/1.mov")
    os.remove("card/A.txt")
    make_tree("card", {"B/new": "new", "B/.DS_Store": "view"})
    assert findings("card") == {"A/1.mov": "modified", "A.txt": "missing", "B/new": "added"}
    assert findings("card", "--only", "B") == {"B/new": "added"}


@needs_ascmhl
def test_nested_histories_renames_and_patterns_by_ascmhl():
    make_tree(card("day/card"), {"A/x.log": "log", "x.tmp": "temporary"})
    write("day/notes", "notes")
    ascmhl("create", "day/card", "-h", "md5", "-i", "*.log")
    ascmhl("create", "day", "-i", "*.tmp")
    for old, new in [("notes", "notes.1"), ("notes.1", "notes.2")]:
        os.rename(f"day/{old}", f"day/{new}")
        # It loses track of a file that is renamed twice, though it records the rename.
        ascmhl("create", "day", "-dr", code=None)
    os.rename("day/card/A/1.mov", "day/card/B/1.mov")
    ascmhl("create", "day/card", "-dr")
    assert "OK: 6 files" in fhash("verify", "day").err

    write("day/y.log", "the nested pattern does not reach here")
    rot("day/card/B/1.mov")
    rot("day/notes.2")
    expected = {"card/B/1.mov": "modified", "notes.2": "modified", "y.log": "added"}
    assert findings("day") == expected


@needs_ascmhl
def test_a_renamed_folder_takes_its_history_along():
    card("day/card")
    ascmhl("create", "day/card")
    ascmhl("create", "day")
    os.rename("day/card", "day/roll")
    assert "day/card/ascmhl/ascmhl_chain.xml: is missing" in fhash("verify", "day", code=2).err
    ascmhl("create", "day", "-dr")
    assert "OK: 5 files" in fhash("verify", "day").err


@needs_ascmhl
def test_a_packing_list_by_ascmhl():
    card()
    ascmhl("create", "card")
    ascmhl("flatten", "card", "out")
    (packing_list,) = Path("out").rglob("*.mhl")
    rot("card/A.txt")
    assert findings(packing_list, "--root", "card") == {"A.txt": "modified"}


def test_a_failed_digest_is_never_expected():
    seal(card())
    shutil.copytree("card", "copy")
    rot("copy/A.txt")
    seal("copy", code=1)
    for operand in ["copy", "copy/ascmhl", *manifests("copy")]:
        assert findings(operand) == {"A.txt": "modified"}
    shutil.copy(manifests("copy")[1], "alone.mhl")
    assert "only a digest that failed" in fhash("verify", "alone.mhl", "--root", "copy", code=2).err
    # The copy's own record knows that it is bad.
    assert fhash("missing", "card/A", "card/ascmhl", "--offline", "copy", code=1).text.endswith(
        "/A.txt\n"
    )
    assert fhash("diff", "card/ascmhl", "copy/ascmhl", "--json", code=1).verdicts == {
        "A.txt": "modified"
    }


def test_a_history_goes_where_a_list_goes():
    seal(make_tree(card(), {"x.tmp": ""}), "--exclude", "*.tmp")
    shutil.copytree("card", "copy")
    fhash("diff", "card/ascmhl", "copy")
    fhash("missing", "card/ascmhl", "--in", "copy", "--exclude", "*.tmp")
    fhash("verify", "card", "--root", "card", "--root", "copy")
    fhash("convert", "card", "-o", "card.json")
    assert entries_of("card.json").keys() >= CARD.keys()
    fhash("diff", "card.json", "card/ascmhl")
    rot("copy/A.txt")
    write("copy/new", "new")
    expected = {"A.txt": "modified", "new": "added"}
    assert fhash("diff", "card/ascmhl", "copy", "--json", code=1).verdicts == expected
    assert findings("card", "--root", "copy") == expected
    lacking = fhash("missing", "card/ascmhl", "--in", "copy", "--exclude", "*.tmp", code=1)
    assert lacking.text.endswith("card/A.txt\n")


def test_diff_and_missing_take_a_folder_with_a_history_as_it_is():
    seal(card())
    shutil.copytree("card", "copy")
    write("card/unrecorded", "shot later")
    assert fhash("diff", "card", "copy", "--json", code=1).verdicts == {"unrecorded": "missing"}
    assert fhash("missing", "card", "--in", "copy", code=1).text.endswith("unrecorded\n")


def rewrite(path, pattern, replacement=""):
    path.write_text(re.sub(pattern, replacement, path.read_text(), count=1, flags=re.DOTALL))


def drop_first_generation():
    rewrite(Path("day/ascmhl/ascmhl_chain.xml"), "<hashlist .*?</hashlist>")
    manifests("day")[0].unlink()


def restart_nested_history():
    shutil.rmtree("day/card/ascmhl")
    rot("day/card/A.txt")
    seal("day/card", env={"SOURCE_DATE_EPOCH": "0"})


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda: rewrite(manifests("day")[0], "in-place", "transfer"), "does not have the C4 id"),
        (lambda: rot(manifests("day/card")[0]), "does not have the C4 id"),
        (lambda: manifests("day")[1].unlink(), "is missing"),
        (lambda: os.remove("day/ascmhl/ascmhl_chain.xml"), "ascmhl_chain.xml: is missing"),
        (lambda: write("day/ascmhl/ascmhl_chain.xml", ""), "cut short"),
        (lambda: shutil.rmtree("day/card"), "day/card/ascmhl/ascmhl_chain.xml: is missing"),
        (drop_first_generation, "generation 1 is missing"),
        (restart_nested_history, "is missing"),
    ],
)
def test_a_broken_history_is_neither_used_nor_continued(damage, cause):
    seal(card("day/card"))
    seal("day")
    seal("day")
    damage()
    before = sorted(Path("day").rglob("*"))
    assert cause in fhash("verify", "day", code=2).err
    assert cause in seal("day", code=2).err
    assert sorted(Path("day").rglob("*")) == before


def test_no_path_of_a_history_leads_outside():
    seal(card())
    text = manifests()[0].read_text().replace(">A.txt<", ">../A.txt<")
    assert "not a path inside" in fhash("verify", write("x.mhl", text), code=2).err


def test_a_manifest_comes_before_a_history():
    seal(card())
    write("card/later", "later")
    fhash("sum", "card", "-o", "card/manifest.json")
    fhash("verify", "card")
    assert findings("card/ascmhl")["later"] == "added"


def test_the_frozen_history():
    shutil.copytree(PROJECT / "tests/frozen/ascmhl-v2", "day")
    assert "OK: 3 files" in fhash("verify", "day").err
    assert "3 verified" in seal("day").err
