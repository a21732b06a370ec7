"""BLAKE3 and the algorithms from libraries, held against the tools that people use for them."""

import hashlib
import random
import re
import zlib
from pathlib import Path

import pytest

from dedup_support import write_sparse
from harness import fhash, make_tree, needs, rot, run, usable_kernels, write
from reading_support import settle

KIB, MIB = 2**10, 2**20
NOISE = random.Random(0).randbytes(6 * MIB + 1)
LIBRARIES = {
    **dict.fromkeys(["blake2b", "blake2b-256"], "libsodium"),
    **dict.fromkeys(["xxh64", "xxh3", "xxh128"], "xxHash"),
    "crc32": "zlib",
}


def digests(output, tag):
    return dict(re.findall(rf"^{tag} \((.*)\) = (\w+)$", output, re.MULTILINE))


def blake3(*arguments, algorithms="blake3", **options):
    output = fhash("sum", "-a", algorithms, "--format", "bsd", *arguments, **options).text
    return digests(output, "BLAKE3")


def b3sum(*paths, **options):
    lines = run("b3sum", *paths, **options).text.splitlines()
    return {name: digest for digest, name in map(str.split, lines)}


@pytest.fixture(scope="module")
def boundaries(tmp_path_factory):
    """Around blocks, chunks, full lanes, subtrees, and the reader's windows and segments."""
    chunks = [*range(34), 48, 63, 64, 65, 96, 128, 160, 256, 512, 1024, 2048, 2080, 4096, 6144]
    sizes = {max(count * KIB + beyond, 0) for count in chunks for beyond in (-1, 0, 1)}
    sizes |= {63, 64, 65, 128, 960, 961, KIB + 64, KIB + 65}
    folder = make_tree(tmp_path_factory.mktemp("sizes"), {str(n): NOISE[:n] for n in sizes})
    settle(folder)
    return folder, b3sum(*folder.iterdir())


@needs("b3sum")
@pytest.mark.parametrize("kernel", usable_kernels("blake3"))
def test_blake3_on_every_kernel(boundaries, kernel):
    folder, expected = boundaries
    assert blake3(folder, "--kernel", kernel) == expected


@needs("b3sum")
@pytest.mark.parametrize("algorithms", ["blake3", "md5,blake3,xxh3", "blake3,fsverity"])
@pytest.mark.parametrize("options", [("-j1", "--io=read"), ("-j4", "--io=mmap")], ids=str)
def test_blake3_however_it_is_read(boundaries, algorithms, options):
    folder, expected = boundaries
    assert blake3(folder, *options, algorithms=algorithms) == expected


@needs("b3sum")
def test_blake3_of_small_files_in_batches():
    chance = random.Random(1)
    files = {f"t/{i}": chance.randbytes(chance.randrange(5000)) for i in range(700)}
    settle(make_tree(".", files))
    assert blake3("t") == b3sum(*files)


@needs("b3sum")
@pytest.mark.parametrize("algorithms", ["blake3", "crc32,blake3"])
@pytest.mark.parametrize("io", ["read", "mmap"])
def test_blake3_of_sparse_files(algorithms, io):
    shapes = {
        "lone-chunk": (500, []),
        "all-hole": (MIB, []),
        "long-hole": (33 * MIB + 5, [0]),
        "islands": (5 * MIB, [4 * KIB, MIB + 1, 3 * MIB - 2]),
        "hole-first": (MIB + 5, [MIB]),
    }
    for name, (size, offsets) in shapes.items():
        write_sparse(name, size, dict.fromkeys(offsets, b"piece"))
    settle(".")
    assert blake3(*shapes, "--io", io, algorithms=algorithms) == b3sum(*shapes)


@needs("b3sum")
@pytest.mark.parametrize("algorithms", ["blake3", "blake3,sha256"])
@pytest.mark.parametrize("size", [0, 5, KIB, KIB + 1, 64 * KIB, 64 * KIB + 1, MIB + 3])
def test_blake3_of_a_pipe(algorithms, size):
    assert blake3(algorithms=algorithms, stdin=NOISE[:size]) == b3sum(stdin=NOISE[:size])


@pytest.fixture
def files():
    sizes = [0, 1, 16, 127, 128, 129, 144, 240, 241, KIB, 64 * KIB + 1, MIB + 7]
    contents = {f"t/{size}": NOISE[:size] for size in sizes}
    make_tree(".", contents)
    write_sparse("t/sparse", MIB, {300 * KIB: b"piece"})
    return {**contents, "t/sparse": Path("t/sparse").read_bytes()}


def test_those_that_python_has(files):
    functions = {
        "BLAKE2b": lambda data: hashlib.blake2b(data).hexdigest(),
        "BLAKE2b-256": lambda data: hashlib.blake2b(data, digest_size=32).hexdigest(),
        "SHA3-224": lambda data: hashlib.sha3_224(data).hexdigest(),
        "SHA3-384": lambda data: hashlib.sha3_384(data).hexdigest(),
        "CRC32": lambda data: f"{zlib.crc32(data):08x}",
    }
    output = fhash("sum", "t", "-a", ",".join(functions), "--format", "bsd").text
    for tag, function in functions.items():
        assert digests(output, tag) == {name: function(data) for name, data in files.items()}


@needs("xxhsum")
@pytest.mark.parametrize(("tag", "option"), [("XXH64", "-H1"), ("XXH128", "-H2"), ("XXH3", "-H3")])
def test_the_xxhashes(files, tag, option):
    names = sorted(files)
    ours = fhash("sum", *names, "-a", tag, "--format", "bsd").text
    assert ours == run("xxhsum", "--tag", option, *names).text


@pytest.mark.parametrize("algorithm", ["blake3", "sha3-224", "sha3-384", *LIBRARIES])
@pytest.mark.parametrize("output", ["json", "bsd"])
def test_each_finds_rot(algorithm, output):
    make_tree("t", {"a": "alpha", "b": NOISE[:5000]})
    fhash("sum", "t", "-a", algorithm, "--format", output, "-o", "record")
    fhash("verify", "record")
    rot("t/b")
    assert "1 ok" in fhash("verify", "record", code=1).err


def test_info_says_whose_code_each_is():
    rows = fhash("info", "--json").json["algorithms"]
    assert {row["name"]: row["code"] for row in rows if row["code"] != "fhash"} == LIBRARIES
    named = re.findall(r"^(\S+) +portable from (\w+)", fhash("info").text, re.MULTILINE)
    assert dict(named) == LIBRARIES


def test_an_algorithm_that_fhash_lacks_is_named():
    write("a", "alpha")
    assert "SM3 is an algorithm that fhash lacks" in fhash("sum", "-a", "sm3", "a", code=2).err
