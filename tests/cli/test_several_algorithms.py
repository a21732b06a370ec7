"""Several digests from one reading, and the version 2 manifests that hold them."""

import hashlib
import json
import os
import random
import re
import struct
from pathlib import Path

import pytest

from dedup_support import write_sparse
from harness import entries_of, fhash, make_tree, rot, usable_kernels, write
from reading_support import amount_read, make_bag, settle

FILES = {"a": "alpha", "empty": "", "sub/b": "bravo!"}
ALL_ONCE = "11 B"
BOTH = ("-a", "md5,sha256")


def fsverity(content):
    def parents(data):
        blocks = (data[at : at + 4096].ljust(4096, b"\0") for at in range(0, len(data), 4096))
        return b"".join(hashlib.sha256(block).digest() for block in blocks)

    level = parents(content)
    while len(level) > 32:
        level = parents(level)
    descriptor = struct.pack("<4B4xQ240s", 1, 1, 12, 0, len(content), level)
    return hashlib.sha256(descriptor).hexdigest()


def digest(algorithm, content):
    content = content.encode() if isinstance(content, str) else content
    if algorithm == "fsverity":
        return fsverity(content)
    return hashlib.new(algorithm, content).hexdigest()


def bsd(files, algorithms=("md5", "sha256"), prefix=""):
    return "".join(
        f"{algorithm.upper()} ({prefix}{name}) = {digest(algorithm, content)}\n"
        for name, content in files.items()
        for algorithm in algorithms
    )


def assert_records(manifest, files):
    header = json.loads(Path(manifest).read_text())
    assert (header["version"], header["requires"]) == (2, ["digests"])
    assert {
        path: (entry["digest"], entry["digests"])
        for path, entry in entries_of(manifest).items()
        if entry["type"] == "file"
    } == {
        name: (digest("md5", content), {"sha256": digest("sha256", content)})
        for name, content in files.items()
    }


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


@pytest.fixture
def tree():
    settle(make_tree("t", FILES))


@pytest.fixture
def manifest(tree):
    assert amount_read(fhash("sum", "t", *BOTH, "-o", "m.json")) == ALL_ONCE


def test_json(manifest):
    assert_records("m.json", FILES)


def test_one_algorithm_named_twice_stays_version_1(tree):
    assert fhash("sum", "t", "-a", "sha256,SHA-256", "--format", "json").json["requires"] == []


def test_bsd(tree):
    result = fhash("sum", "t", *BOTH, "--format", "bsd")
    assert result.text == bsd(FILES, prefix="t/")
    assert amount_read(result) == ALL_ONCE


def test_hashdeep(tree):
    lines = fhash("sum", "t", *BOTH, "--format", "hashdeep", "-o", "-").text.splitlines()
    assert lines[1:] == [
        "%%%% size,md5,sha256,filename",
        *(f"{len(c)},{digest('md5', c)},{digest('sha256', c)},t/{n}" for n, c in FILES.items()),
    ]


@pytest.mark.parametrize(("pattern", "spell"), [("{ALG}SUMS", str.upper), ("sums.{alg}", str)])
def test_a_list_for_each_algorithm(tree, pattern, spell):
    for _ in range(2):  # the second run must leave out both lists of the first
        assert amount_read(fhash("sum", "t", *BOTH, "-o", f"t/{pattern}")) == ALL_ONCE
    for algorithm in ("md5", "sha256"):
        name = pattern.format(ALG=spell(algorithm), alg=algorithm)
        expected = "".join(f"{digest(algorithm, c)}  t/{n}\n" for n, c in FILES.items())
        assert Path("t", name).read_text() == expected


def test_one_gnu_list_cannot_hold_several(tree):
    fhash("sum", "t", *BOTH, "--format", "gnu", "-o", "SUMS", code=2)
    assert not Path("SUMS").exists()


MIXES = [("md5", "sha256"), ("sha512", "fsverity", "md5", "sha1"), ("fsverity", "sha256")]


@pytest.mark.parametrize("algorithms", MIXES, ids=",".join)
@pytest.mark.parametrize("options", [("-j1", "--io=read"), ("-j4", "--io=mmap"), ("-j3",)], ids=str)
def test_files_of_every_size(algorithms, options):
    sizes = [0, 1, 4096, 2**16 - 1, 2**16, 2**17, 2**17 + 1, 2**19, 2**21 + 5, 5 * 2**20]
    files = {f"t/{size:08}": random.Random(size).randbytes(size) for size in sizes}
    make_tree(".", files)
    os.link("t/00524288", "t/link")
    settle("t")
    result = fhash("sum", "t", "-a", ",".join(algorithms), "--format", "bsd", *options)
    assert result.text == bsd({**files, "t/link": files["t/00524288"]}, algorithms)
    assert amount_read(result) == f"{sum(sizes) / 2**20:.1f} MiB"


@pytest.mark.parametrize("algorithms", MIXES, ids=",".join)
@pytest.mark.parametrize("offsets", [[], [0], [2**20 + 1, 3 * 2**20], [2**22 - 4]], ids=str)
def test_sparse_files(algorithms, offsets):
    write_sparse("f", 2**22 + 1, dict.fromkeys(offsets, b"piece"))
    result = fhash("sum", "f", "-a", ",".join(algorithms), "--format", "bsd")
    assert result.text == bsd({"f": Path("f").read_bytes()}, algorithms)


@pytest.mark.parametrize("algorithms", MIXES, ids=",".join)
@pytest.mark.parametrize("size", [0, 5, 2**16, 2**20 + 3])
def test_piped_input(algorithms, size):
    content = random.Random(size).randbytes(size)
    result = fhash("sum", "-a", ",".join(algorithms), "--format", "bsd", stdin=content)
    assert result.text == bsd({"-": content}, algorithms)


def test_a_bag_is_read_once():
    make_bag("bag", FILES, ["md5", "sha1", "sha256"])
    settle("bag")
    assert amount_read(fhash("verify", "bag")) == ALL_ONCE


@pytest.mark.parametrize("output", ["bsd", "hashdeep", "json"])
def test_verify_reads_once_and_holds_each_digest_to_account(tree, output):
    fhash("sum", "t", *BOTH, "--format", output, "-o", "record")
    assert amount_read(fhash("verify", "record")) == ALL_ONCE
    Path("record").write_text(re.sub(r',"check":"\w+"', "", Path("record").read_text()))
    for algorithm in ("md5", "sha256"):
        right, wrong = digest(algorithm, "alpha"), digest(algorithm, "other")
        edit("record", right, wrong)
        assert list(fhash("verify", "record", "--json", code=1).verdicts) in (["a"], ["t/a"])
        edit("record", wrong, right)


def test_update_keeps_both_digests_of_everything(manifest):
    write("t/a", "edited", mtime=None)
    write("t/new", "new")
    os.rename("t/sub/b", "t/b")
    result = fhash("update", "m.json", "--json")
    assert result.verdicts == {"a": "modified", "b": "moved", "new": "added"}
    assert_records("m.json", {"a": "edited", "b": "bravo!", "empty": "", "new": "new"})
    fhash("verify", "m.json")


def test_rot_keeps_both_digests_until_it_is_accepted(manifest):
    rot("t/a")
    os.rename("t/a", "t/c")  # an update reads only what seems to have changed
    others = {name: content for name, content in FILES.items() if name != "a"}
    assert fhash("update", "m.json", "--json", code=1).verdicts == {"c": "corrupt"}
    assert_records("m.json", {**others, "c": "alpha"})
    fhash("update", "m.json", "--accept", "c")
    assert_records("m.json", {**others, "c": Path("t/c").read_bytes()})


def test_a_scrub_reports_rot_until_it_is_mended(manifest):
    before = Path("t/a").stat().st_mtime
    rot("t/a")
    scrub = ("verify", "m.json", "--state", "state", "--json")
    for _ in range(2):
        assert fhash(*scrub, code=1).verdicts == {"a": "corrupt"}
    write("t/a", "alpha", mtime=before)
    assert fhash(*scrub).verdicts == {}


def test_convert(manifest):
    assert fhash("convert", "m.json", "--format", "bsd").text == bsd(FILES)
    for options, algorithm in (([], "sha256"), (["-a", "md5"], "md5")):
        expected = "".join(f"{digest(algorithm, c)}  {n}\n" for n, c in FILES.items())
        assert fhash("convert", "m.json", "--format", "gnu", *options).text == expected
    fhash("convert", "m.json", "-o", "copy.json")
    assert_records("copy.json", FILES)


def test_shards_are_joined_with_both_digests(tree):
    for index in (1, 2):
        fhash("sum", "t", *BOTH, "--shard", f"{index}/2", "-o", f"{index}.json")
    fhash("convert", "1.json", "2.json", "-o", "m.json")
    assert_records("m.json", FILES)


def test_diff_with_a_manifest_of_the_second_algorithm(manifest):
    os.rename("t/a", "t/c")
    fhash("sum", "t", "-o", "n.json")
    assert fhash("diff", "m.json", "n.json", "--json", code=1).verdicts == {"c": "moved"}


def test_signing_needs_one_sound_algorithm_and_covers_it(tree):
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", "t", "-a", "md5,sha1", "-o", "weak.json", "--sign", "k.key", code=2)
    fhash("sum", "t", *BOTH, "-o", "m.json", "--sign", "k.key")
    write("t/new", "new")
    fhash("update", "m.json", "--sign", "k.key")
    assert_records("m.json", {**FILES, "new": "new"})
    fhash("verify", "m.json", "--pubkey", "k.pub")
    edit("m.json", digest("sha256", "new"), digest("sha256", "forged"))
    fhash("verify", "m.json", "--pubkey", "k.pub", code=3)


READERS = [
    ("verify", "m.json"),
    ("verify", "m.json", "--state", "state"),
    ("update", "m.json"),
    ("convert", "m.json"),
    ("diff", "m.json", "t"),
]


@pytest.mark.parametrize("command", READERS, ids=" ".join)
def test_an_unknown_feature_is_refused(manifest, command):
    edit("m.json", '"requires":["digests"', '"requires":["digests","teleport"')
    before = Path("m.json").read_bytes()
    result = fhash(*command, code=2)
    assert "teleport" in result.err and result.text == ""
    assert Path("m.json").read_bytes() == before


def test_an_entry_that_lacks_a_digest_is_refused(manifest):
    edit("m.json", f',"digests":{{"sha256":"{digest("sha256", "alpha")}"}}', "")
    assert "digests" in fhash("verify", "m.json", code=2).err


def test_lists_that_lack_the_named_kernel_do_not_hold_up_a_manifest(tree):
    if "shani-x2" not in usable_kernels():
        pytest.skip("no kernel shani-x2 here")
    for name in ("a.md5", "b.md5"):
        fhash("sum", "t", "-a", "md5", "-o", name)
    fhash("sum", "t", "-o", "m.json")
    result = fhash(
        "verify", "a.md5", "b.md5", "m.json", "--kernel=shani-x2", "--json", "-v", code=2
    )
    assert result.err.count("shani-x2") >= 2
    assert result.verdicts == dict.fromkeys([*FILES, "sub"], "ok")
