"""verify with BagIt bags."""

import hashlib
import os
from pathlib import Path

import pytest

from harness import fhash, make_tree, needs, rot, run, write

FILES = {"data/a b.txt": "one", "data/sub/100%25\n.txt": "two"}
ALGORITHMS = ["sha256", "md5"]


def line(algorithm, name, listed=None):
    digest = hashlib.new(algorithm, Path("bag", name).read_bytes()).hexdigest()
    return f"{digest}\t{listed or name.replace('%', '%25').replace(chr(10), '%0a')}\n"


def make_bag(tags=True, version="1.0"):
    make_tree("bag", FILES)
    write("bag/bagit.txt", f"BagIt-Version: {version}\nTag-File-Character-Encoding: UTF-8\n")
    for algorithm in ALGORITHMS:
        write(f"bag/manifest-{algorithm}.txt", "".join(line(algorithm, name) for name in FILES))
    if tags:
        names = ["bagit.txt", *(f"manifest-{algorithm}.txt" for algorithm in ALGORITHMS)]
        write("bag/tagmanifest-sha256.txt", "".join(line("sha256", name) for name in names))


def append(path, text):
    write(path, Path(path).read_text() + text)


def verify(*arguments, **options):
    return fhash("verify", "bag", "--json", *arguments, **options)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_one_verdict_for_each_file(ending):
    make_bag(tags=False)
    write("bag/manifest-md5.txt", Path("bag/manifest-md5.txt").read_text().replace("\n", ending))
    result = verify("-v")
    assert [entry.get("path") for entry in result.json_lines] == [*FILES, None]
    assert f"OK: 2 files checked in {Path.cwd()}/bag\n" in result.err


def test_changes_to_payload_and_tag_files():
    make_bag()
    rot("bag/data/a b.txt")
    os.rename("bag/data/sub/100%25\n.txt", "bag/data/sub/new")
    append("bag/bagit.txt", "\n")
    write("bag/optional-tag-file.txt", "")
    assert verify(code=1).verdicts == {
        "bagit.txt": "modified",
        "data/a b.txt": "modified",
        "data/sub/100%25\n.txt": "missing",
        "data/sub/new": "added",
    }


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_manifest_counts(algorithm):
    make_bag(tags=False)
    manifest = Path(f"bag/manifest-{algorithm}.txt")
    first, second = manifest.read_text().splitlines(keepends=True)
    write(manifest, "0000" + first[4:] + second)
    assert verify(code=1).verdicts == {"data/a b.txt": "modified"}
    write(manifest, second)
    assert "does not list data/a b.txt" in verify(code=2).err
    write(manifest, first + second + first)
    assert "listed twice" in verify(code=2).err


def test_a_first_digit_that_became_a_comments_mark():
    make_bag()
    append("bag/tagmanifest-sha256.txt", "# a comment\n")
    verify()
    append("bag/tagmanifest-sha256.txt", f"#{'0' * 63}  bag-info.txt\n")
    assert "first digit is damaged" in verify(code=2).err


def test_a_tag_manifest_lists_every_payload_manifest():
    make_bag()
    write("bag/tagmanifest-sha256.txt", line("sha256", "manifest-md5.txt"))
    assert "does not list manifest-sha256.txt" in verify(code=2).err


def test_before_version_1_a_percent_sign_is_literal():
    make_bag(tags=False, version="0.97")
    assert verify(code=1).verdicts["data/sub/100%25\n.txt"] == "added"


@pytest.mark.parametrize("listed", ["../outside", "data/../../outside", "{}/outside", "bagit.txt"])
def test_paths_must_stay_in_the_payload(listed):
    make_bag(tags=False)
    write("outside", "secret")
    append("bag/manifest-md5.txt", line("md5", "../outside", listed.format(Path.cwd())))
    result = verify("-v", code=2)
    assert list(result.verdicts) == list(FILES)
    assert "line 3" in result.err


def test_links_do_not_lead_out():
    make_bag()
    for name in ["a b.txt", "sub"]:
        os.rename(f"bag/data/{name}", name)
        os.symlink(f"../../{name}", f"bag/data/{name}")
    assert verify(code=1).verdicts == {
        "data/a b.txt": "modified",
        "data/sub/100%25\n.txt": "missing",
        "data/sub": "added",
    }


def test_tag_files_alone_are_no_success():
    make_bag()
    os.rename("bag/data", "elsewhere")
    assert "nothing was verified" in verify("--ignore", "missing", code=2).err


def test_what_is_no_usable_bag():
    make_bag(tags=False)
    write("bag/manifest-nonesuch.txt", "")
    assert "unknown algorithm" in verify(code=2).err
    for algorithm in ALGORITHMS:
        os.remove(f"bag/manifest-{algorithm}.txt")
    assert "no payload manifest" in verify(code=2).err
    write("bag/bagit.txt", "junk\n")
    assert "BagIt-Version" in verify(code=2).err
    os.remove("bag/bagit.txt")
    assert "not a BagIt bag" in verify(code=2).err


@needs("bagit.py")
def test_bags_of_the_bagit_package():
    make_tree("bag", {"a b.txt": "one", "sub/100%25\n.txt": "two", "é": ""})
    run("bagit.py", "--sha256", "--sha512", "--md5", "bag")
    assert verify().json_lines[-1]["summary"]["ok"] == 8
    rot("bag/data/a b.txt")
    assert verify(code=1).verdicts == {"data/a b.txt": "modified"}


@needs("bagit.py")
def test_the_bagit_package_accepts_our_list_as_a_manifest():
    make_tree("bag", {"data/a b.txt": "one", "data/sub/c": "two"})
    write("bag/bagit.txt", "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n")
    fhash("sum", "data", "-o", "manifest-sha256.txt", cwd="bag")
    assert "is valid" in run("bagit.py", "--validate", "bag").err


def test_a_declared_encoding():
    make_bag(tags=False)
    write("bag/data/€ café", "three")
    write("bag/bagit.txt", "BagIt-Version: 1.0\nTag-File-Character-Encoding: windows-1252\n")
    for algorithm in ALGORITHMS:
        manifest = Path(f"bag/manifest-{algorithm}.txt")
        write(manifest, (manifest.read_text() + line(algorithm, "data/€ café")).encode("cp1252"))
    assert verify("-v").verdicts["data/€ café"] == "ok"
    write("bag/bagit.txt", "BagIt-Version: 1.0\nTag-File-Character-Encoding: nonesuch\n")
    assert "encoding, nonesuch" in verify(code=2).err


def test_payload_oxum():
    make_bag()
    write("bag/bag-info.txt", "Title: two\n  lines\nPayload-Oxum: 6.2\n")
    verify()
    verify("--only", "data/sub")
    for wrong in ["7.2", "6.3", "six"]:
        write("bag/bag-info.txt", f"payload-oxum: {wrong}\r\n")
        assert "Payload-Oxum" in verify(code=2).err
    write("bag/bag-info.txt", "Payload-Oxum: 6.2\n")
    write("bag/data/a b.txt", "longer")
    assert verify(code=1).verdicts == {"data/a b.txt": "modified"}


def test_bagit_txt_has_no_byte_order_mark():
    make_bag(tags=False)
    write("bag/bagit.txt", "\ufeff" + Path("bag/bagit.txt").read_text())
    result = verify("-v", code=2)
    assert "byte order mark" in result.err and list(result.verdicts) == list(FILES)


def test_fetch_txt_names_only_listed_payload():
    make_bag()
    write("bag/fetch.txt", "https://example.org/a 3 data/a b.txt\n")
    assert "fetches nothing" in verify().err
    for path in ["data/unlisted", "../outside", "/tmp/outside", "bagit.txt", ""]:
        write("bag/fetch.txt", f"https://example.org/a - {path}\n")
        assert "fetch.txt: line 1: " in verify(code=2).err


def test_a_draft_may_repeat_a_line_and_split_its_payload():
    make_tree("bag", {"data/a": "one", "data/b": "two"})
    write("bag/bagit.txt", "BagIt-Version: 0.97\nTag-File-Character-Encoding: UTF-8\n")
    write("bag/manifest-md5.txt", line("md5", "data/a") * 2)
    write("bag/manifest-sha1.txt", line("sha1", "data/b"))
    assert verify("-v").verdicts == {"data/a": "ok", "data/b": "ok"}
    append("bag/manifest-md5.txt", line("md5", "data/b", "data/a"))
    assert "listed twice" in verify(code=2).err
