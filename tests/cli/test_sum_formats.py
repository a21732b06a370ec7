"""What is published or pasted: SFV, bags, a release's lists, tree digests and single digests."""

import base64
import hashlib
import os
from pathlib import Path

import pytest

from harness import fhash, make_tree, needs, rot, run, unprivileged, write


@needs("rhash")
def test_sfv_implies_crc32():
    make_tree(".", {"a b": "123456789"})
    fhash("sum", "a b", "--format", "sfv", "-o", "x.sfv")
    assert Path("x.sfv").read_text() == "a b CBF43926\n"
    run("rhash", "-c", "x.sfv")
    assert "crc32" in fhash("sum", "a b", "--format", "sfv", "-a", "md5", code=2).err


@needs("bagit.py")
@pytest.mark.parametrize("name", ["é\n.txt", "100%25"])
def test_the_bagit_package_accepts_our_bag(name):
    make_tree("bag/data", {"a b": "one", f"sub/{name}": "two", "empty": ""})
    fhash("sum", "--format", "bagit", "bag", "-a", "sha512,md5", "--bag-info", "Contact-Name=Zoë")
    assert "Contact-Name: Zoë\n" in Path("bag/bag-info.txt").read_text()
    assert "is valid" in run("bagit.py", "--validate", "bag").err
    fhash("verify", "bag")
    rot("bag/data/a b")
    run("bagit.py", "--validate", "bag", code=1)


def test_no_bag_is_made_of_a_part_of_the_payload():
    make_tree("bag/data", {"a": "one", "secret": "two"})
    fhash("sum", "--format", "bagit", "bag", "--exclude", "secret", code=2)
    os.chmod("bag/data/secret", 0)
    assert "secret" in unprivileged("sum", "--format", "bagit", "bag", code=2).err
    assert os.listdir("bag") == ["data"]


def test_one_object_of_powershell_json_is_no_manifest():
    digest = fhash("sum", write("a", "one")).text.split()[0].upper()
    write(
        "a.json", f'{{"Algorithm":  "SHA256", "Hash":  "{digest}", "Path":  "a"}}'.encode("utf-16")
    )
    assert fhash("verify", "a.json", "--json", "-v").verdicts == {"a": "ok"}


def test_a_tree_digest_is_as_the_manual_defines_it():
    make_tree("t", {"a/b": "b", "a.txt": "a", "skipped.o": "o"})
    os.chmod("t/a/b", 0o700)
    os.symlink("a/b", "t/link")
    os.mkfifo("t/pipe")
    a, b = (hashlib.sha256(text).hexdigest() for text in (b"a", b"b"))
    records = f"file a.txt|{a}|dir a||exec a/b|{b}|symlink link|a/b|fifo pipe||"
    whole, one = (
        hashlib.sha256(text.replace("|", "\0").encode()).hexdigest()
        for text in (records, f"file .|{a}|")
    )
    printed = fhash("sum", "--tree", "t", "t/a.txt", "--exclude", "*.o").text
    assert printed == f"{whole}  t\n{one}  t/a.txt\n"
    os.rename("t", "u")
    os.chmod("u/a.txt", 0o600)
    os.utime("u/a.txt")
    assert fhash("sum", "--tree", "u/", "--exclude", "*.o").text == f"{whole}  u/\n"
    os.chmod("u/a.txt", 0)
    assert unprivileged("sum", "--tree", "u", code=2).text == ""


def test_a_release_in_one_line_twice():
    make_tree("dist", {"a.tar": "a"})
    fhash("keygen", "-o", "k", "--no-password")
    for _ in range(2):
        options = ("-a", "sha256,sha512", "-o", "{ALG}SUMS", "--sign", "../k.key")
        fhash("sum", *sorted(os.listdir("dist")), *options, cwd="dist")
        for name in ("sha256", "sha512"):
            listed = Path(f"dist/{name.upper()}SUMS").read_bytes()
            assert listed == run(f"{name}sum", "a.tar", cwd="dist").out
    fhash("verify", "dist/SHA256SUMS", "dist/SHA512SUMS", "--pubkey", "k.pub")


def test_a_list_is_not_named_after_another_algorithm_by_default():
    make_tree("t", {"a": "a"})
    for options in (), ("--tree",):
        assert "give -a sha512" in fhash("sum", "t", "-o", "SHA512SUMS", *options, code=2).err
        assert not os.path.exists("SHA512SUMS")
    fhash("sum", "t", "-o", "SHA512SUMS", "-a", "sha256")


@pytest.mark.parametrize("name", ["m.json.unsigned", "MANIFEST"])
def test_a_manifest_stays_one_whatever_its_name(name):
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", make_tree("t", {"a": "a"}), "--format", "json", "-o", name)
    for command in ("sum", "t"), ("convert", name):
        fhash(*command, "-o", name, "--sign", "k.key")
        assert fhash("info", name, "--pubkey", "k.pub", "--json").json["files"] == 1


def test_one_download_against_a_pasted_digest():
    path = write("down loads/x\\.iso", "iso")
    digest = hashlib.sha256(b"iso")
    for pasted in (
        digest.hexdigest(),
        f" SHA-256: {digest.digest().hex(' ').upper()}\r\n",
        base64.b64encode(digest.digest()).decode(),
        hashlib.md5(b"iso").hexdigest(),
        "blake2b:" + hashlib.blake2b(b"iso").hexdigest(),
    ):
        fhash("verify", "--expect", pasted, path)
    fhash("verify", "--expect", digest.hexdigest(), path.resolve())
    assert "modified" in fhash("verify", "--expect", "0" * 64, path, code=1).text
    assert "missing" in fhash("verify", "--expect", digest.hexdigest(), "x\\.iso", code=1).text
    for cut in (digest.hexdigest()[:-4], "sha512:" + digest.hexdigest()):
        assert "was all of it copied" in fhash("verify", "--expect", cut, path, code=2).err
    assert "verify --expect" in fhash("verify", path, digest.hexdigest(), code=2).err


def test_a_pasted_digest_is_held_against_exactly_the_named_file():
    expect = ("verify", "--expect", hashlib.sha256(b"iso").hexdigest())
    make_tree(".", {"sub/x.iso": "iso", "\u00e9": "iso"})
    for name in (
        "sub\\x.iso",
        "C:\\sub\\x.iso",
        "sub/x.iso ",
        " sub/x.iso",
        "*sub/x.iso",
        "e\u0301",
    ):
        assert "missing" in fhash(*expect, name, code=1).text
    for name in ("a ", " a", "*a", "a\r", "a\nb", "stdin"):
        fhash(*expect, write(name, "iso"))
    for shard in ("1/2", "2/2"):
        assert "--shard" in fhash(*expect, "sub/x.iso", "--shard", shard, code=2).err


def test_a_mistyped_command_gets_a_suggestion():
    assert "did you mean 'verify'" in fhash("verfiy", code=2).err
