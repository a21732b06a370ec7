"""Lines that look like comments or headings, and digests that look like another algorithm's."""

import base64
import hashlib
from pathlib import Path

import pytest

from harness import fhash, make_tree, needs, rot, run, write

HEX = hashlib.sha256(b"x").hexdigest()
BASE64 = base64.b64encode(bytes.fromhex(HEX)).decode()
GROUPS = " ".join(HEX[i : i + 8].upper() for i in range(0, 64, 8))
XXH64 = "5c80c09683041123"

# A heading, and the line of a file whose name is "@".
FORMS = {
    "gnu": ("", f"{HEX}  @\n"),
    "tagged": ("", f"SHA256 (@) = {HEX}\n"),
    "openssl": ("", f"SHA2-256(@)= {HEX}\n"),
    "base64": ("", f"{BASE64}  @\n"),
    "prefixed": ("", f"sha256:{HEX}  @\n"),
    "xxh64": ("", f"{XXH64}  @\n"),
    "gentoo": ("", f"DIST @ 1 SHA256 {HEX}\n"),
    "hashdeep": ("%%%% HASHDEEP-1.0\n%%%% size,sha256,filename\n", f"1,{HEX},@\n"),
    "csv": ('"Algorithm","Hash","Path"\n', f'"SHA256","{HEX}","@"\n'),
    "table": ("Algorithm Hash Path\n", f"SHA256  {HEX}  @\n"),
    "md5deep": ("", f"         1  {HEX}  @\n"),
    "release": ("Origin: Debian\nMD5Sum:\nSHA256:\n", f" {HEX} 1 @\n"),
}


@pytest.fixture(autouse=True)
def tree(in_a_folder_of_its_own):
    make_tree(".", {"a": "x", "b": "x"})


def verify(text, code=0):
    write("list", text)
    return fhash("verify", "list", code=code)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("mark", "#;")
def test_a_first_byte_that_became_a_comments_mark(form, mark):
    head, line = FORMS[form]
    a, b = line.replace("@", "a"), line.replace("@", "b")
    assert "2 ok" in verify(head + a + b).err
    # With "#" for its padding, that line is the same as one that was commented out.
    code = 0 if (form, mark) == ("md5deep", "#") else 2
    for text in [a + mark + b[1:], mark + a[1:] + b]:
        assert "list: line " in verify(head + text, code).err


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("mark", ["#", "# "])
def test_a_line_that_was_commented_out_gets_a_note(form, mark):
    head, line = FORMS[form]
    said = verify(head + line.replace("@", "a") + mark + line.replace("@", "b")).err
    assert "is a comment, so the digest in it is not checked" in said and "1 ok" in said


@pytest.mark.parametrize("form", ["gnu", "tagged", "openssl", "base64", "prefixed", "xxh64"])
@pytest.mark.parametrize("comment", ["# made by me", "# in 2026", "; made by me."])
def test_a_comment_that_lost_its_line_break(form, comment):
    line = FORMS[form][1]
    said = verify(comment + line.replace("@", "b") + line.replace("@", "a"), 2).err
    assert "line 1: a checksum line has run into this comment" in said


@pytest.mark.parametrize(
    "comment",
    [
        f"# commit {HEX[:40]}",
        f"#commit: {HEX[:40]}",
        f"#built from {HEX[:40]} on Monday",
        f"# https://example.org/commit/{HEX[:40]}  (main)",
        f"# source (git) = {HEX[:40]}",
        f"# Key fingerprint: {GROUPS}",
        f"; built from {HEX[:40]}",
        "# Signed with 0x1234567890ABCDEF  Jane Doe",
        f"# v1.2-g{HEX[:40]}  built today",
        f"# image@sha256:{HEX}  base",
        f"#GPG key: {GROUPS}",
        "#v1.2 20240101",
        "#Checksums:",
        "#",
    ],
)
def test_ordinary_comments_pass(comment):
    assert "2 ok" in verify(f"{comment}\n{HEX}  a\n{comment}\n{HEX}  b\n{comment}\n").err


def test_a_row_that_ran_into_hashdeeps_comment():
    head, line = FORMS["hashdeep"]
    text = head + "## $ hashdeep a,b\n## " + line.replace("@", "b") + line.replace("@", "a")
    assert "line 4: a checksum line has run into" in verify(text, 2).err


def test_many_comments_get_few_notes():
    said = verify(f"{HEX}  a\n" + f"# {HEX}  b\n" * 50).err
    assert said.count("is a comment") == 5 and "-v names them" in said


@pytest.mark.parametrize(
    "text",
    [
        f"Origin: Debian\nSHA256: {HEX} 1 b\nSHA256:\n {HEX} 1 a\n",
        f"SHA256 (a) = {HEX}\nSHA256\n",
        f"SHA256 (a) = {HEX}\nXXH\nXXH64 (b) = {XXH64}\n",
        f"SHA256\nSHA256 (a) = {HEX}\n",
    ],
)
def test_a_damaged_line_is_no_heading(text):
    assert "list: line " in verify(text, 2).err


def test_headings_pass():
    verify(f"SHA256\n\n{HEX}  a\nSHA256:\nSHA256 (b) = {HEX}\n")
    verify(f"Origin: Debian\nMD5Sum:\nSHA256:\n {HEX} 1 a\nSHA512:\n")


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
    assert "2 ok" in verify(text).err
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
    assert "2 ok" in verify(f"# BLAKE2B\n{blake2}  a\n# and the old way\n{sha1}  b\n").err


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
