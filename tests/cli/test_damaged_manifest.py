"""Damage to a manifest is blamed on the manifest, and an edit by a script is no damage.

FHASH_THOROUGH=1 tries many more flips.
"""

import os
import random
import re
import shutil
from pathlib import Path

import pytest

from checking_support import THOROUGH, digests_of, sha256, verdicts
from harness import fhash, make_tree, needs, rot, run, write

FLIPS = 2000 if THOROUGH else 300
FILES = {f"{folder}/file{i}": f"{folder} {i}" for folder in ("a", "b/é", "c") for i in range(6)}
MANIFEST = Path("m.json")


@pytest.fixture(autouse=True)
def intact(in_a_folder_of_its_own):
    make_tree("t", {**FILES, "skipped.tmp": "left out"})
    os.symlink("a/file0", "t/link")
    fixed = {"SOURCE_DATE_EPOCH": "1700000000"}
    fhash("sum", "t", "--exclude", "*.tmp", "-o", MANIFEST, env=fixed)
    return MANIFEST.read_bytes()


def flip(content, at, bit=0):
    return content[:at] + bytes([content[at] ^ 1 << bit]) + content[at + 1 :]


def damage(intact, field):
    """Flips a bit of a value in b/é/file3's entry, so that the line is still a valid entry."""
    entry = intact.index('"b/é/file3"'.encode()) - len('"path":')
    start = intact.index(f'"{field}":'.encode(), entry) + len(field) + 3
    at = start + re.search(rb"[0-7](?=\D*[,}])|[0-7](?=[0-7])", intact[start:]).start()
    MANIFEST.write_bytes(flip(intact, at))


def assert_blames_the_record(*command):
    result = fhash(*command, code=2)
    assert "damaged" in result.err and result.text == ""


def test_no_flipped_bit_blames_a_healthy_file(intact):
    noise, blamed, unnoticed = random.Random(1), [], []
    digests = fhash("convert", MANIFEST).out
    for _ in range(FLIPS):
        at, bit = noise.randrange(len(intact)), noise.randrange(8)
        damaged = flip(intact, at, bit)
        MANIFEST.write_bytes(damaged)
        result = fhash("verify", MANIFEST, code=None)
        where = damaged[max(at - 20, 0) : at + 20]
        if result.text or result.code not in (0, 2):
            blamed.append((where, result.code, result.text[:80]))
        elif result.code == 0:
            converted = fhash("convert", MANIFEST, code=None)
            if converted.code == 0 and converted.out != digests:
                unnoticed.append(where)
    assert not blamed, "\n".join(map(str, blamed))
    assert not unnoticed


@pytest.mark.parametrize(
    "old, new",
    [(b"*.tmp", b"*.tmq"), (b'"exclude"', b'"excludd"'), (b'/t"', b'/u"'), (b'["."]', b'["/"]')],
    ids=["pattern", "key", "root", "operand"],
)
def test_a_flipped_bit_in_the_header_blames_no_file(intact, old, new):
    make_tree("u", {"a/file0": "another tree"})
    assert old in intact
    MANIFEST.write_bytes(intact.replace(old, new, 1))
    result = fhash("verify", MANIFEST, code=2)
    assert result.text == "" and str(MANIFEST) in result.err


FIELDS = ["digest", "path", "size", "mode", "uid"]


@pytest.mark.parametrize("field", FIELDS)
def test_every_command_names_a_damaged_record(intact, field):
    write("intact.json", intact)
    damage(intact, field)
    assert_blames_the_record("verify", MANIFEST)
    assert_blames_the_record("verify", MANIFEST, "--state", "state")
    assert_blames_the_record("diff", MANIFEST, "intact.json")
    assert_blames_the_record("diff", "intact.json", MANIFEST)
    assert fhash("verify", MANIFEST, "--json", code=2).json_lines[-1]["result"] == "trouble"


def test_a_damaged_record_does_not_hide_rot_in_other_files(intact):
    damage(intact, "digest")
    rot("t/a/file0")
    rot("t/c/file5")
    assert verdicts("verify", MANIFEST, code=2) == {"a/file0": "corrupt", "c/file5": "corrupt"}


@pytest.mark.parametrize("meanwhile", ["nothing", "touch", "move"])
@pytest.mark.parametrize("rewrite", ["update m.json", "convert m.json --root t -o m.json"])
def test_a_rewrite_never_launders_a_damaged_record(intact, rewrite, meanwhile):
    damage(intact, "digest")
    path = Path("t/b/é/file3")
    if meanwhile == "touch":
        os.utime(path, (5, 5))
    elif meanwhile == "move":
        path = path.rename("t/moved")
    write("t/new", "gives update something to write")
    fhash(*rewrite.split(), code=None)
    # The record may be mended from the file, or stay damaged, but never become the truth.
    result = fhash("verify", MANIFEST, "--json", "--ignore", "added,moved", code=None)
    assert result.verdicts == {}
    if result.code == 0:
        assert digests_of(MANIFEST).get(str(path.relative_to("t"))) in (None, sha256("b/é 3"))
    else:
        assert result.code == 2 and "damaged" in result.err


def test_update_does_not_launder_a_damaged_header(intact):
    MANIFEST.write_bytes(intact.replace(b"*.tmp", b"*.tmq"))
    assert "damaged" in fhash("update", MANIFEST, code=2).err
    assert_blames_the_record("verify", MANIFEST)


def test_a_damaged_signed_manifest_is_untrusted():
    fhash("keygen", "-o", "k", "--no-password")
    fhash("convert", MANIFEST, "-o", MANIFEST, "--sign", "k.key")
    damage(MANIFEST.read_bytes(), "digest")
    assert fhash("verify", MANIFEST, "--pubkey", "k.pub", code=3).text == ""


def zero_sector(intact, sector):
    """Returns the files whose lines are untouched, and the number of the first line that is not."""
    start = sector * 512
    damaged = intact[:start] + bytes(512) + intact[start + 512 :]
    MANIFEST.write_bytes(damaged)
    whole = b"\n".join(line for line in damaged.splitlines() if b"\0" not in line).decode()
    return [path for path in FILES if f'"path":"{path}"' in whole], intact[:start].count(b"\n") + 1


@pytest.mark.parametrize("sector", [1, 3, 5])
def test_a_zeroed_sector_is_named_and_all_other_lines_are_checked(intact, sector):
    spared, line = zero_sector(intact, sector)
    result = fhash("verify", MANIFEST, code=2)
    assert result.text == "" and "damaged" in result.err
    assert re.search(rf"(:|lines? ){line}\b", result.err), result.err
    for path in spared:
        rot(f"t/{path}")
    assert verdicts("verify", MANIFEST, code=2) == dict.fromkeys(spared, "corrupt")


def test_convert_salvages_the_lines_around_a_zeroed_sector(intact):
    spared, _ = zero_sector(intact, 3)
    damaged = MANIFEST.read_bytes()
    fhash("update", MANIFEST, code=2)
    assert MANIFEST.read_bytes() == damaged
    assert "damaged" in fhash("convert", MANIFEST, "-o", "saved.json", code=2).err
    assert digests_of("saved.json").items() >= {(path, sha256(FILES[path])) for path in spared}
    assert set(verdicts("verify", "saved.json", code=1).values()) == {"added"}
    fhash("update", "saved.json")
    assert digests_of("saved.json") == {path: sha256(content) for path, content in FILES.items()}


RECOUNT = " | .count = (.entries | length)"
EDITS = {
    "indented": ["."],
    "one line": ["-c", "."],
    "sorted keys": ["-S", "."],
    "ASCII": ["-a", "."],
    "no owners": ["del(.entries[].uid, .entries[].gid)"],
    "no modes": ["del(.entries[].mode)"],
    "no mtimes": ["del(.entries[].mtime)"],
    "only the required": [".entries[] |= with_entries(select(.key | IN($keys[])))"],
    "annotated": ['.note = "kept" | .entries[].note = 1'],
    "another root": ['.root |= rtrimstr("t") + "copy"'],
    "filtered": [
        '.entries |= map(select(.path | test("^c") | not)) | .scope.exclude += ["/c"]' + RECOUNT
    ],
    "prefixed": [
        '.root |= rtrimstr("/t") | .scope.paths = ["t"] | .entries[].path |= "t/" + .'
        ' | .entries |= [{path: "t", type: "dir"}] + .' + RECOUNT
    ],
    "narrowed": [
        '.root += "/a" | .entries |= map(select(.path | test("^a/")) | .path |= .[2:])' + RECOUNT
    ],
}
REQUIRED = ("--argjson", "keys", '["path", "type", "digest", "target"]')


@needs("jq")
@pytest.mark.parametrize("edit", EDITS)
def test_a_manifest_edited_with_jq_verifies_as_before(edit):
    shutil.copytree("t", "copy", symlinks=True)
    MANIFEST.write_bytes(run("jq", *REQUIRED, *EDITS[edit], MANIFEST).out)
    assert fhash("verify", MANIFEST, "-q").err == ""
    for tree in ("t", "copy"):
        rot(f"{tree}/a/file1")
    ((path, status),) = verdicts("verify", MANIFEST, code=1).items()
    knows_mtime = edit not in ("no mtimes", "only the required")
    assert path.endswith("file1") and status == ("corrupt" if knows_mtime else "modified")
    for tree in ("t", "copy"):
        rot(f"{tree}/a/file1")
    fhash("update", MANIFEST)
    fhash("verify", MANIFEST)


@needs("jq")
def test_the_files_of_entries_that_jq_filtered_out_are_added():
    MANIFEST.write_bytes(
        run("jq", 'del(.entries[] | select(.path == "c/file2"))' + RECOUNT, MANIFEST).out
    )
    assert verdicts("verify", MANIFEST, code=1) == {"c/file2": "added"}


@needs("jq")
def test_damage_is_still_noticed_after_jq_has_reformatted():
    good = sha256(FILES["c/file2"]).encode()
    reformatted = run("jq", "-S", ".", MANIFEST).out
    MANIFEST.write_bytes(
        flip(reformatted, reformatted.index(good) + re.search(rb"[0-7]", good).start())
    )
    assert_blames_the_record("verify", MANIFEST)
