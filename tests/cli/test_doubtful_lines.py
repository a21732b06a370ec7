"""Lines that look like comments or headings, and digests that look like another algorithm's."""

import hashlib
from pathlib import Path

import pytest

from harness import fhash, make_tree, needs, rot, run, write

HEX = hashlib.sha256(b"x").hexdigest()
GROUPS = " ".join(HEX[i : i + 8].upper() for i in range(0, 64, 8))


@pytest.fixture(autouse=True)
def tree(in_a_folder_of_its_own):
    make_tree(".", {"a": "x", "b": "x"})


def verify(text, code=0):
    write("list", text)
    return fhash("verify", "list", code=code)


def test_a_line_that_became_a_comment_is_trouble():
    assert "list: line 2" in verify(f"{HEX}  a\n#{HEX[1:]}  b\n", 2).err


def test_many_comments_get_few_notes():
    said = verify(f"{HEX}  a\n" + f"# {HEX}  b\n" * 50).err
    assert said.count("is a comment") == 5 and "-v names them" in said


@pytest.mark.parametrize("name", ["#1 song.mp3", ";1.mp3", "# 1.mp3"])
@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("", f"@: {GROUPS}\n"),
        ("", f"@: \n{GROUPS}\n"),
        ("Path  Hash\n----  ----\n", f"@  {HEX}\n"),
        ("Path,Hash\n", f"@,{HEX}\n"),
    ],
)
def test_a_name_that_begins_like_a_comment(name, head, line):
    write(name, "x")
    text = head + line.replace("@", "a") + line.replace("@", name)
    assert "OK: 2 files" in verify(text).err
    rot(name)
    assert name in verify(text, 1).text


def test_gpgs_first_name_may_begin_like_a_comment():
    write("#1", "y")
    assert "#1" in verify(f"#1: {GROUPS}\na: {GROUPS}\n", 1).text


def test_a_size_away_from_its_digest_gets_a_note():
    said = verify(f"SHA256 (a) = {HEX}\nSHA256 (b) = {HEX}\nSIZE (a) = 9\n").err
    assert "line 3: the size is not checked" in said


@pytest.mark.parametrize("size", [16, 20, 28, 48])
@pytest.mark.parametrize(
    ("name", "head"), [("B2SUMS", ""), ("sums-blake2b.txt", ""), ("list", "# BLAKE2B\n")]
)
def test_blake2_of_another_length_is_not_taken_for_sha(size, name, head):
    write(name, f"{head}{hashlib.blake2b(b'x', digest_size=size).hexdigest()}  a\n")
    for command in [["verify"], ["convert", "--format", "bsd"]]:
        result = fhash(*command, name, code=2)
        assert "BLAKE2b" in result.err and "which fhash lacks" in result.err and not result.text


@pytest.mark.parametrize(
    ("name", "head"), [("b2.txt", ""), ("x.b3", ""), ("disk_b2_sums.txt", ""), ("list", "# B2\n")]
)
def test_a_label_is_not_taken_for_blake(name, head):
    fhash("verify", write(name, f"{head}{hashlib.sha1(b'x').hexdigest()}  a\n"))


def test_a_blake2_heading_does_not_claim_the_next_section():
    blake2, sha1 = hashlib.blake2b(b"x").hexdigest(), hashlib.sha1(b"x").hexdigest()
    assert "OK: 2 files" in verify(f"# BLAKE2B\n{blake2}  a\n# and the old way\n{sha1}  b\n").err


@needs("xxhsum")
def test_xxh3_is_always_tagged():
    fhash("sum", "-a", "xxh3", "a", "-o", "list")
    assert Path("list").read_text().startswith("XXH3 (a) = ")
    run("xxhsum", "-c", "list")


def test_diff_names_the_algorithms_to_try():
    make_tree("dist", {"a": "x"})
    fhash("sum", "-a", "blake3", "dist", "-o", "sums.txt")
    assert "-a blake3" in fhash("diff", "sums.txt", "dist", code=1).err
    fhash("diff", "sums.txt", "dist", "-a", "blake3")


@pytest.mark.parametrize("layout", ["#Fingerprint:{key}\n{line}", "{line}#Signer:{key}\n"])
def test_a_key_in_a_comment_is_no_file(layout):
    line = fhash("sum", write("plain", "text")).text
    fhash("verify", write("with-key", layout.format(key=" ABCD" * 10, line=line)))
