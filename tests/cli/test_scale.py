"""Far stores, many jobs, deep trees and huge files change no result, and keep to their memory."""

import json
import os
import random
import re
from pathlib import Path

import pytest

from harness import as_root, fhash, make_tree, needs, rot, unsanitized, write
from mounting import tmpfs

FAR = ("strace", "-f", "-o", "/dev/null", "-e", "inject=openat,newfstatat:delay_enter=1000")
MIB = 1 << 20


def peak_mib(*arguments, **options):
    fhash(*arguments, under=("time", "--format=%M", "--output=peak"), **options)
    return int(Path("peak").read_text()) / 1024


@pytest.fixture
def far_tree():
    """On tmpfs, as a virtual disk may claim to spin."""
    with tmpfs("far"):
        files = {f"{i % 7}/{i}": str(i % 150) * i for i in range(300)}
        yield make_tree("far/t", {**files, "big": "b" * MIB, "big too": "b" * MIB})


@as_root
@unsanitized
@needs("strace")
def test_a_far_store_gets_more_requests_and_gives_the_same_results(far_tree):
    far = fhash("sum", far_tree, "-v", under=FAR)
    assert far.out == fhash("sum", far_tree).out
    assert "high-latency file system" in far.err
    assert fhash("dedup", far_tree, under=FAR).out == fhash("dedup", far_tree).out
    fhash("sum", far_tree, "-o", "m.json")
    rot(far_tree / "big")
    os.rename(far_tree / "1/8", far_tree / "moved")
    found = fhash("verify", "m.json", "--json", under=FAR, code=1).verdicts
    assert found == {"big": "corrupt", "moved": "moved"}
    assert fhash("update", "m.json", "--json", under=FAR, code=1).verdicts == found


@as_root
@unsanitized
@needs("strace")
@pytest.mark.parametrize("limit", ["-j2", "--bwlimit=1G"])
def test_an_explicit_limit_holds_for_a_far_store(far_tree, limit):
    assert "high-latency file system" not in fhash("sum", far_tree, "-v", limit, under=FAR).err


def test_the_serial_share_is_part_of_the_whole():
    make_tree("t", {"a": "a" * 8 * MIB})
    serial, whole = re.search(r"([\d.]+) of ([\d.]+) ms", fhash("sum", "t", "-v").err).groups()
    assert 0 < float(serial) < float(whole)


@unsanitized
@needs("time")
def test_64_jobs_keep_to_the_memory_of_two():
    noise = random.Random(1).randbytes(700_000)
    make_tree("t", {str(i): noise[: 100_000 + 500 * i] for i in range(1100)})
    assert peak_mib("sum", "t", "-j64", "-o", "many", env={"MALLOC_ARENA_MAX": "512"}) < 128
    assert Path("many").read_bytes() == fhash("sum", "t", "-j1").out


@unsanitized
@needs("time")
def test_a_deep_tree_takes_memory_in_step_with_its_depth():
    folder = os.open(".", os.O_RDONLY)
    for name in ["t"] + ["d" * 200] * 900:
        os.mkdir(name, dir_fd=folder)
        os.close(os.open("z", os.O_CREAT, dir_fd=folder))
        parent, folder = folder, os.open(name, os.O_RDONLY, dir_fd=folder)
        os.close(parent)
    os.close(folder)
    try:
        assert peak_mib("sum", "t", "-o", "list") < 128
        assert Path("list").read_bytes().count(b"/z\n") == 900
    finally:
        os.system("rm -rf t")  # too deep for shutil


@unsanitized
def test_output_that_waits_behind_a_huge_file_comes_whole():
    folder = "/".join(["t"] + ["d" * 250] * 12)
    make_tree(folder, {str(i): str(i) for i in range(8000)})
    os.truncate(write("t/a", ""), 1 << 30)
    lines = fhash("sum", "t", "-j2", env={"TMPDIR": "."}).out.splitlines()
    assert lines[0].endswith(b"t/a")
    assert lines[1:] == fhash("sum", folder).out.splitlines()


@unsanitized
def test_a_scrub_of_big_files_keeps_most_of_what_it_read():
    make_tree("t", {f"{i:02}": bytes([i + 1]) * 2 * MIB for i in range(40)})
    fhash("sum", "t", "-o", "m.json")
    limits = ("--for", "1s", "--bwlimit", "32M", "-j8")
    result = fhash("verify", "m.json", "--state", "state", *limits, "--json")
    read = float(re.search(r"([\d.]+) MiB read", result.err)[1])
    kept = json.loads(result.out)["scrub"]["covered_bytes"] / MIB
    assert kept >= read / 2
