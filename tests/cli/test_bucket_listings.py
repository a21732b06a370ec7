"""Saved listings of buckets as lists. test_bucket_uploads.py has those of the real clients."""

import hashlib
import json
import os
import re
from pathlib import Path

import pytest

from bucket_support import MIB, content, etag, s3_object, save_listing, upload_tree
from harness import fhash, rot, write

MIXED = {
    "empty": (0, None),
    "small": (100, None),
    "one-part": (100, 5 * MIB),
    "sub/one-put": (9 * MIB, None),
    "sub/cli": (9 * MIB, 8 * MIB),
    "sub/rclone": (11 * MIB, 5 * MIB),
    "odd": (9 * MIB, 7 * MIB),
}
ODD_SIZE = 6 * MIB + 1
CHECKS = ["verify l.json --root t", "diff l.json t", "diff t l.json"]


def verdicts_of(command, code):
    return fhash(*command.split(), "--json", code=code).verdicts


@pytest.mark.parametrize("command", [*CHECKS, "missing t --offline l.json"])
def test_each_object_has_its_own_part_size_and_is_read_once(command):
    save_listing("l.json", upload_tree("t", MIXED))
    done = fhash(*command.split())
    assert done.text == "" and "38.0 MiB" in done.err


@pytest.mark.parametrize("command", CHECKS)
def test_a_miss_is_modified_only_under_a_part_size_that_has_matched(command):
    files = {"a": (9 * MIB, 8 * MIB), "b": (11 * MIB, 5 * MIB), "z": (9 * MIB + 1, 8 * MIB)}
    save_listing("l.json", upload_tree("t", files))
    rot("t/a")
    assert verdicts_of(command, 1) == {"a": "modified"}
    rot("t/b")
    assert verdicts_of(command, 2) == {"a": "modified", "b": "undecided"}


@pytest.mark.parametrize("command", CHECKS)
def test_an_unusual_part_size_is_undecided_until_it_is_named(command):
    save_listing("l.json", upload_tree("t", {"f": (9 * MIB, ODD_SIZE), "small": (1, None)}))
    assert verdicts_of(command, 2) == {"f": "undecided"}
    assert verdicts_of(f"{command} -a s3etag:{ODD_SIZE}", 0) == {}
    rot("t/f")
    assert verdicts_of(f"{command} -a s3etag:{ODD_SIZE}", 1) == {"f": "modified"}


def test_another_size_or_a_single_part_leaves_no_doubt():
    files = {"cut": (9 * MIB, 8 * MIB), "one-part": (9, MIB), "put": (9, None), "gone": (9, None)}
    save_listing("l.json", upload_tree("t", {**files, "sound": (9, None)}))
    os.truncate("t/cut", 9 * MIB - 1)
    rot("t/one-part")
    rot("t/put")
    os.unlink("t/gone")
    expected = {"cut": "modified", "one-part": "modified", "put": "modified", "gone": "missing"}
    assert verdicts_of(CHECKS[0], 1) == expected


def test_a_match_in_one_listing_says_nothing_of_another():
    first, second = upload_tree("t", {"a": (9 * MIB, 8 * MIB), "b": (9 * MIB, ODD_SIZE)})
    save_listing("1.json", [first])
    save_listing("2.json", [second])
    assert verdicts_of("verify 1.json 2.json --root t", 2) == {"b": "undecided"}


def test_undecided_is_in_every_report():
    save_listing("l.json", upload_tree("t", {"f": (9 * MIB, ODD_SIZE)}))
    done = fhash(*CHECKS[0].split(), "--metrics", "m.prom", code=2)
    assert done.text == "undecided  f\n" and "1 undecided" in done.err and "-a s3etag:" in done.err
    assert re.search(r'status="undecided"} 1$', Path("m.prom").read_text(), re.MULTILINE)
    last = fhash(*CHECKS[0].split(), "--json", code=2).json_lines[-1]
    assert (last["summary"]["undecided"], last["result"]) == (1, "trouble")
    assert "nothing was verified" in fhash(*CHECKS[0].split(), "--ignore", "undecided", code=2).err


def test_hard_links_that_were_uploaded_in_different_parts():
    data = content(11 * MIB)
    os.link(write("t/a", data), "t/b")
    save_listing("l.json", [s3_object("a", data, 5 * MIB), s3_object("b", data, 8 * MIB)])
    fhash(*CHECKS[0].split())
    fhash("missing", "l.json", "--in", "t", "--assume-separate")


@pytest.mark.parametrize(
    "members",
    [
        {"IsTruncated": True},
        {"NextToken": "abc"},
        {"ContinuationToken": "abc", "IsTruncated": False},
        {"CommonPrefixes": [{"Prefix": "sub/"}]},
    ],
)
@pytest.mark.parametrize("command", [*CHECKS[:2], "missing l.json --in t", "convert l.json -o out"])
def test_a_part_of_a_listing_is_refused(command, members):
    save_listing("l.json", upload_tree("t", {"f": (1, None)}), **members)
    done = fhash(*command.split(), code=2)
    assert re.search("one page of a longer listing|--delimiter", done.err)
    assert not os.path.exists("out")


def test_a_cut_listing_is_never_a_shorter_one():
    whole = save_listing("l.json", upload_tree("t", {"a": (1, None), "b": (2, None)})).read_text()
    for end in (whole.index("},") + 1, whole.index("]"), len(whole) - 1):
        write("l.json", whole[:end])
        fhash(*CHECKS[0].split(), code=2)


@pytest.mark.parametrize("text", ['{"RequestCharged": null, "Prefix": ""}', "[\n]\n"])
def test_an_empty_bucket_proves_nothing(text):
    assert "holds no checksums" in fhash("verify", write("l.json", text), code=2).err


def test_keys_stay_inside_the_folder():
    write("secret", "x")
    write("t/a/b", "x")
    objects = [s3_object(key, b"x") for key in ("/a/b", "a//b")] + [s3_object("a/", b"")]
    fhash("verify", save_listing("l.json", objects), "--root", "t")
    save_listing("l.json", [*objects, s3_object("../secret", b"x")])
    assert "../secret: cannot be the name" in fhash(*CHECKS[0].split(), code=2).err


def test_an_etag_that_is_no_digest_is_an_error():
    objects = upload_tree("t", {"a": (1, None), "b": (1, None)})
    objects[0]["ETag"] = '"0x8DB4A1C2"'
    save_listing("l.json", objects)
    assert "a: its ETag is not made of MD5" in fhash(*CHECKS[0].split(), code=2).err


@pytest.mark.parametrize("prefix", ["backup/2026", "backup/2026/", "/backup/2026/"])
@pytest.mark.parametrize("command", [*CHECKS[:2], "missing t --offline l.json", "convert l.json"])
def test_strip(command, prefix):
    objects = upload_tree("t", {"a": (1, None), "sub/b": (2, None)}, "backup/2026/")
    others = [s3_object("backup/2026-old/a", b"old"), {"Key": "logs/x", "ETag": "?", "Size": 1}]
    save_listing("l.json", objects + others)
    done = fhash(*command.split(), "--strip", prefix)
    assert done.err.count("left out 2 names") == 1 and "backup" not in done.text
    assert "no name begins with" in fhash(*command.split(), "--strip", "bakup", code=2).err


def test_strip_is_for_any_list_and_for_no_manifest():
    write("t/f", "x")
    write("SUMS", fhash("sum", "t").out)
    fhash("verify", "SUMS", "--strip", "t", "--root", "t")
    fhash("sum", "t", "-o", "m.json")
    for command in ("verify m.json", "convert m.json", "diff m.json t", "missing t --in m.json"):
        assert "is for lists" in fhash(*command.split(), "--strip", "t", code=2).err


def test_missing_finds_content_under_any_key():
    objects = upload_tree("t", MIXED, "elsewhere/")
    save_listing("l.json", objects)
    rot("t/sub/rclone")
    write("t/new", "new")
    assert fhash("missing", "t", "--offline", "l.json", code=1).text == "t/new\nt/sub/rclone\n"


@pytest.mark.parametrize("algorithm", ["s3etag", "md5"])
def test_a_listing_against_a_manifest(algorithm):
    files = {"small": (1, None), "cli": (9 * MIB, 8 * MIB), "other": (11 * MIB, 5 * MIB)}
    save_listing("l.json", upload_tree("t", files))
    write("t/small", "?")
    fhash("sum", "t", "-a", algorithm, "-o", "m.json")
    unknown = ["other"] if algorithm == "s3etag" else ["cli", "other"]
    expected = {"small": "modified", **dict.fromkeys(unknown, "undecided")}
    assert verdicts_of("diff l.json m.json", 2) == verdicts_of("diff m.json l.json", 2) == expected
    lacking = fhash("missing", "m.json", "--offline", "l.json", code=1).text.split()
    assert [Path(path).name for path in lacking] == [*unknown, "small"]


def test_two_listings():
    data = content(9 * MIB)
    same = s3_object("same", data, 8 * MIB)
    save_listing("1.json", [same, s3_object("recut", data), s3_object("edited", b"1")])
    save_listing("2.json", [same, s3_object("recut", data, 5 * MIB), s3_object("edited", b"2")])
    assert verdicts_of("diff 1.json 2.json", 2) == {"recut": "undecided", "edited": "modified"}


@pytest.mark.parametrize("output", ["t/m.json", "t/list", "t/list --format bsd"])
def test_a_converted_listing_still_leaves_the_part_size_open(output):
    files = {"put": (9 * MIB, None), "five": (11 * MIB, 5 * MIB), "odd": (11 * MIB, ODD_SIZE)}
    save_listing("l.json", upload_tree("t", files))
    fhash("convert", "l.json", "--root", "t", "-o", *output.split())
    assert verdicts_of(f"verify {output.split()[0]}", 2) == {"odd": "undecided"}


def rclone_item(path, data, **hashes):
    return {"Path": path, "Size": len(data), "IsDir": False, "Hashes": hashes}


def test_rclone_in_both_spellings():
    write("t/sub/f", "x")
    sha1 = hashlib.sha1(b"x").hexdigest()
    dropbox = hashlib.sha256(hashlib.sha256(b"x").digest()).hexdigest()
    folder = {"Path": "sub", "Size": -1, "IsDir": True}
    for hashes in ({"SHA-1": sha1}, {"DropboxHash": dropbox}, {"quickxor": "1", "md5": etag(b"x")}):
        write("l.json", json.dumps([folder, rclone_item("sub/f", b"x", **hashes)]))
        write("t/sub/f", "x")
        assert "warning" not in fhash(*CHECKS[0].split()).err
        rot("t/sub/f")
        assert verdicts_of(CHECKS[0], 1) == {"sub/f": "modified"}


def test_rclone_without_hash_or_recursion():
    write("t/f", "x")
    write("l.json", json.dumps([{"Path": "f", "Size": 1, "IsDir": False}]))
    assert "f: is listed with no hash" in fhash(*CHECKS[0].split(), code=2).err
    folder = {"Path": "sub", "Size": -1, "IsDir": True}
    write("l.json", json.dumps([folder, rclone_item("f", b"x", md5=etag(b"x"))]))
    assert "given -R?" in fhash(*CHECKS[0].split()).err
