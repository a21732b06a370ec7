"""s3etag, s3-sha256 and dropbox give the stores' digests, by whichever way a file is read."""

import os

import pytest

from bucket_support import MIB, content, digest_by, etag
from harness import PROJECT, fhash, rot, write

SIZES = [0, 1, 4 * MIB, 4 * MIB + 1, 8 * MIB - 1, 8 * MIB, 16 * MIB, 17 * MIB + 5]


@pytest.mark.parametrize(
    "algorithm", ["s3etag", "s3etag:16M", "s3etag:5M", "s3etag:6000001", "s3-sha256", "dropbox"]
)
def test_sizes_around_the_ends_of_parts(algorithm):
    for size in SIZES:
        write(f"t/{size}", content(size))
    lines = fhash("sum", "-a", algorithm, "t").text.splitlines()
    assert sorted(lines) == sorted(f"{digest_by(algorithm, content(n))}  t/{n}" for n in SIZES)


@pytest.mark.parametrize("options", ["--io read", "--io mmap -j1", "--no-cache"])
def test_ways_of_reading(options):
    data = content(17 * MIB)
    write("f", data)
    assert fhash("sum", "-a", "s3etag", *options.split(), "f").text == f"{etag(data, 8 * MIB)}  f\n"


def test_a_pipe_and_several_algorithms_at_once():
    data = content(9 * MIB)
    write("f", data)
    names = ["s3etag", "s3etag:5M", "dropbox"]
    for operand in ("f", "-"):
        lines = fhash("sum", "-a", ",".join(names), operand, stdin=data).text.splitlines()
        assert lines == [f"{n.upper()} ({operand}) = {digest_by(n, data)}" for n in names]


def test_a_pipe_is_refused_if_its_size_would_have_changed_the_parts():
    done = fhash("sum", "-a", "s3etag:5M", stdin=content(6 * MIB), code=2)
    assert "which a pipe does not tell" in done.err and done.text == ""


def test_holes_are_zeros():
    write("f", b"x")
    os.truncate("f", 9 * MIB)
    expected = digest_by("dropbox", b"x" + bytes(9 * MIB - 1))
    assert fhash("sum", "-a", "dropbox", "f").text == f"{expected}  f\n"


@pytest.mark.parametrize("output", ["m.json", "list --format bsd", "list"])
@pytest.mark.parametrize("algorithm", ["s3etag:5M", "s3-sha256", "dropbox"])
def test_what_sum_writes_is_verified(algorithm, output):
    for seed, name in enumerate(["a", "b"]):
        write(f"t/{name}", content(9 * MIB, seed))
    write("t/small", "small")
    fhash("sum", "t", "-a", algorithm, "-o", *output.split())
    record = output.split()[0]
    fhash("verify", record)
    rot("t/b")
    given = ["-a", algorithm] if output == "list" else []
    verdicts = fhash("verify", record, *given, "--json", code=1).verdicts
    assert verdicts == ({"b": "corrupt"} if record == "m.json" else {"t/b": "modified"})


def test_the_frozen_manifest():
    write("t/small", "small\n")
    os.truncate(write("t/zeros", ""), 11 * MIB)
    assert (
        "OK: 2 files"
        in fhash("verify", PROJECT / "tests/frozen/parts/manifest.json", "--root", "t").err
    )


def test_a_pasted_etag():
    data = content(11 * MIB)
    write("f", data)
    pasted = etag(data, 5 * MIB)
    for spelling in (pasted, f'"{pasted}"', f"s3etag:5M:{pasted}"):
        fhash("verify", "--expect", spelling, "f")
    fhash("verify", "--expect", digest_by("s3-sha256", data), "f")
    rot("f")
    assert fhash("verify", "--expect", pasted, "f", "--json", code=2).verdicts == {"f": "undecided"}
    fhash("verify", "--expect", pasted, "-a", "s3etag:5M", "f", code=1)


def test_a_list_that_is_named_after_dropbox_holds_sha256():
    write("t/f", "content")
    write("Dropbox.txt", fhash("sum", "t").out)
    fhash("diff", "Dropbox.txt", "t")
