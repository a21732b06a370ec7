"""However another tool has spelt a name or a digest, an intact file is not modified or missing."""

import base64
import hashlib
import json
import os
import shutil
import tarfile

import pytest

from harness import fhash, make_tree, needs, run, write

FILES = {"a": "one", "b": "two"}


def findings(*arguments, code=1):
    return fhash(*arguments, "--json", code=code).verdicts


@pytest.fixture
def bag():
    files = {"data/50%25off": "page", "data/100%": "all"}
    lines = [f"{hashlib.sha256(v.encode()).hexdigest()}  {k}\n" for k, v in files.items()]
    declaration = "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n"
    return make_tree(
        "bag", {**files, "bagit.txt": declaration, "manifest-sha256.txt": "".join(lines)}
    )


def test_a_bag_whose_maker_did_not_encode_percent_signs(bag):
    assert "is taken for 'data/50%25off'" in fhash("verify", bag).err
    with tarfile.open("bag.tar", "w") as packed:
        packed.add(bag)
    fhash("verify", "bag.tar")


def test_the_decoded_name_comes_first(bag):
    write(bag / "data/50%off", "other")
    assert findings("verify", bag) == {"data/50%off": "modified", "data/50%25off": "added"}


def test_quoted_names():
    make_tree("t", {"track one": "123456789"})
    write("t/album.sfv", '"track one" CBF43926\r\n')
    fhash("verify", "t/album.sfv")
    fhash("diff", "t/album.sfv", "t", "--ignore", "added")
    write('t/"track one"', "other")
    assert findings("verify", "t/album.sfv") == {'"track one"': "modified"}


def test_an_expected_digest_in_the_url_alphabet():
    digest = base64.urlsafe_b64encode(hashlib.sha256(b"abc").digest()).decode()
    assert "-" in digest and "_" in digest
    fhash("verify", write("a", "abc"), "--expect", digest)


@needs("b3sum")
@pytest.mark.parametrize(("name", "length"), [("x.b3", 16), ("sums", 20), ("sums", 64)])
def test_blake3_of_another_length(name, length):
    make_tree(".", FILES)
    write(name, run("b3sum", "-l", length, *FILES).out)
    result = fhash("verify", name, "--json", code=2)
    assert not result.verdicts and "blake3 of another length" in result.err


@needs("xxhsum")
@pytest.mark.parametrize(
    ("kind", "name", "options"),
    [("-H1", "x.xxh64", ()), ("-H1", "sums", ()), ("-H2", "sums", ("-a", "xxh128"))],
)
def test_little_endian_xxhash(kind, name, options):
    make_tree(".", FILES)
    write(name, run("xxhsum", kind, "--little-endian", *FILES).out)
    assert "little-endian" in fhash("verify", name, *options).err
    write("a", "changed")
    assert findings("verify", name, *options) == {"a": "modified"}


def test_etags_that_are_no_digests():
    make_tree("t", FILES)

    def listing(**contents):
        objects = [
            {"Key": key, "Size": 3, "ETag": hashlib.md5(content).hexdigest()}
            for key, content in contents.items()
        ]
        return write("l.json", json.dumps({"Contents": objects}))

    for command in (("verify", "l.json", "--root", "t"), ("diff", "l.json", "t")):
        listing(a=b"encrypted", b=b"encrypted too")
        assert findings(*command, code=2) == dict.fromkeys(FILES, "undecided")
        assert "SSE-KMS" in fhash(*command, code=2).err
        listing(a=b"eno", b=b"two")
        assert findings(*command) == {"a": "modified"}


def test_diff_counts_what_a_list_cannot_hold():
    make_tree("t", {"a": "one", "folder/b": "two"})
    write("sums", run("sha256sum", "a", "folder/b", cwd="t").out)
    assert "not compared" not in fhash("diff", "sums", "t").err
    os.symlink("a", "t/link")
    assert "so link is not compared" in fhash("diff", "sums", "t").err
    os.mkfifo("t/pipe")
    assert "so 2 of them, such as link, are not compared" in fhash("diff", "t", "sums").err


def test_a_list_beside_another_copy_says_which_one_has_passed():
    make_tree("original", FILES)
    write("original/sums", run("sha256sum", *FILES, cwd="original").out)
    shutil.copytree("original", "copy")
    write("copy/a", "bad")
    assert "--root ../copy checks" in fhash("verify", "../copy/sums", cwd="original").err
