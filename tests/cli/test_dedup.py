"""What dedup reports, held against counts made the slow and obvious way."""

import base64
import hashlib
import os
import random
import subprocess
import time
from pathlib import Path

import pytest

from dedup_support import KIB, MIB, dedup, noise, write_sparse
from harness import (
    FHASH,
    as_root,
    fhash,
    make_tree,
    needs,
    on_terminal,
    run,
    unprivileged,
    unsanitized,
    usable_kernels,
    write,
)


def groups_of(report):
    return [group["paths"] for group in report["groups"]]


def counted_by_hand(contents, cuts_of):
    chunks = []
    for content in contents:
        cuts = cuts_of(content)
        chunks += [content[a:b] for a, b in zip(cuts, [*cuts[1:], len(content)], strict=True)]
    unique_bytes = sum(map(len, set(chunks)))
    return {
        "chunks": len(chunks),
        "unique_chunks": len(set(chunks)),
        "unique_bytes": unique_bytes,
        "duplicate_bytes": sum(map(len, contents)) - unique_bytes,
        "zero_bytes": sum(len(chunk) for chunk in chunks if chunk.count(0) == len(chunk)),
    }


def content_defined_cuts(content, average):
    """The rules of the man page, one byte after another."""
    mask = 2**64 - 1
    gear = [1]
    for n in range(2, 257):
        z = n * 0x9E3779B97F4A7C15 & mask
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & mask
        z = (z ^ z >> 27) * 0x94D049BB133111EB & mask
        gear.append(z ^ z >> 31)
    threshold = mask // average // 100 * 143
    cuts, rolling, last_mark, last_cut = [0], 0, 0, 0
    for offset, byte in enumerate(content[:-1], 1):
        rolling = (2 * rolling + gear[byte]) & mask
        if offset >= 64 and rolling < threshold:
            if offset - last_mark >= average // 4:
                cuts.append(last_cut := offset)
            last_mark = offset
        if offset % (8 * average) == 0 and offset - last_cut >= 8 * average:
            cuts.append(offset)
    return cuts


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Small and big files of common, fresh and zero blocks, with short tails and holes."""
    root = tmp_path_factory.mktemp("mixed")
    rng = random.Random(1)
    common = [rng.randbytes(4 * KIB) for _ in range(300)] + [bytes(4 * KIB)] * 30
    for index, blocks in enumerate([1300, 300, 64, 65, *(rng.randrange(9) for _ in range(80))]):
        body = (rng.choice(common) if rng.random() < 0.6 else rng.randbytes(4 * KIB)
                for _ in range(blocks))  # fmt: skip
        tail = rng.choice([b"", b"tail", bytes(100), rng.randbytes(77)])
        write(root / f"{index % 5}/{index}", b"".join(body) + tail)
    write_sparse(root / "sparse", 13 * MIB + 5, {MIB: common[0], 4 * MIB - 9: noise(9000)})
    return root


def contents_of(root):
    return [path.read_bytes() for path in root.rglob("*") if path.is_file() and path.stat().st_size]


def test_whole_files_are_grouped_with_the_largest_saving_first():
    big, small = noise(200 * KIB), noise(3000)
    near = big[:50_000] + b"?" + big[50_001:]  # differs where no sample looks
    make_tree("t", {"a": small, "b": small, "c/x": big, "c/y": near, "d": big, "e": "", "f": ""})
    assert dedup("t") == {
        "files": 5,
        "bytes": 3 * len(big) + 2 * len(small),
        "duplicate_bytes": len(big) + len(small),
        "reclaimable_bytes": len(big) + len(small),
        "groups": [
            {"digest": hashlib.sha256(content).hexdigest(), "size": len(content), "paths": paths}
            for content, paths in [(big, ["t/c/x", "t/d"]), (small, ["t/a", "t/b"])]
        ],
    }
    assert groups_of(dedup("t", "--min-size", "4K")) == [["t/c/x", "t/d"]]
    assert groups_of(dedup("--exclude", "d", cwd="t")) == [["./a", "./b"]]


@needs("jdupes")
def test_groups_agree_with_jdupes():
    rng = random.Random(2)
    originals = [rng.randbytes(rng.choice([1, 5, 4096, 70_000])) for _ in range(60)]
    make_tree("t", {f"{n % 7}/{n}": rng.choice(originals) for n in range(150)})
    theirs = run("jdupes", "-rq", "t").text.strip().split("\n\n")
    assert sorted(map(sorted, groups_of(dedup("t")))) == sorted(sorted(g.split()) for g in theirs)


@unsanitized
@needs("strace")
def test_a_file_of_unique_size_is_never_opened():
    make_tree("t", {"one": "same", "two": "same", "lonely": "different"})
    dedup("t", under=("strace", "-f", "-e", "trace=openat", "-o", "trace"))
    assert '"two"' in Path("trace").read_text() and "lonely" not in Path("trace").read_text()


@pytest.mark.parametrize("mode", [(), ("--chunk", "4K")])
def test_a_file_counts_once_by_whatever_route(mode):
    make_tree("t", {"sub/a": noise(5000)})
    os.link("t/sub/a", "t/hard")
    os.symlink("sub/a", "t/soft")
    os.mkfifo("t/fifo")
    report = dedup("t", "t/sub", "t/soft", "./t", "-L", *mode)
    assert (report["files"], report["bytes"]) == (1, 5000)
    assert report.get("chunkings", [report])[0]["duplicate_bytes"] == 0


def test_fixed_chunks_equal_a_brute_force_count(mixed):
    sizes = {"4K": 4 * KIB, "1000": 1000, "64K": 64 * KIB, "5M": 5 * MIB}
    report, contents = dedup(mixed, "--chunk", ",".join(sizes)), contents_of(mixed)
    assert (report["files"], report["bytes"]) == (len(contents), sum(map(len, contents)))
    for found, (name, size) in zip(report["chunkings"], sizes.items(), strict=True):
        expected = counted_by_hand(contents, lambda data, size=size: range(0, len(data), size))
        assert found.items() >= {"chunk": name, **expected}.items()


def test_content_defined_cuts_follow_their_rules_across_segments():
    content = noise(300 * KIB) + bytes(250 * KIB) + b"ab" * 20_000 + noise(300 * KIB)[777:]
    write("file", content)
    # A limited rate makes the segments short.
    (found,) = dedup("file", "--chunk", "cdc:1K", "--bwlimit", "100G")["chunkings"]
    expected = counted_by_hand([content], lambda data: content_defined_cuts(data, KIB))
    assert found.items() >= expected.items()


def test_content_defined_chunks_find_a_shifted_copy():
    content = noise(9 * MIB)
    make_tree("t", {"a": content, "b": noise(100, 1) + content})
    fixed, cdc = dedup("t", "--chunk", "16K,cdc:16K")["chunkings"]
    assert fixed["duplicate_bytes"] == 0
    assert cdc["duplicate_bytes"] > 0.99 * len(content)
    assert 14 * KIB < 2 * len(content) / cdc["chunks"] < 18 * KIB


def test_results_do_not_depend_on_how_the_work_is_done(mixed):
    command = ("dedup", mixed, "-v", "--chunk", "512,4K,cdc:2K,cdc:64K")
    expected = fhash(*command).text
    for variation in [
        ("-j", 1),
        ("-j", 200),
        ("--io", "read"),
        ("--io", "mmap"),
        ("--memory", "1"),
        ("--memory", "1M", "-j", 5),
        *(("--kernel", kernel) for kernel in usable_kernels()),
    ]:
        assert fhash(*command, *variation).text == expected, variation


def test_the_index_spills_to_tmpdir_only_past_its_memory(mixed):
    os.mkdir("spill")
    command = ("dedup", mixed, "--chunk", "4K", "-v")
    assert "spilled" in fhash(*command, "--memory", "32K", env={"TMPDIR": "spill"}).err
    assert os.listdir("spill") == []
    assert "spilled" not in fhash(*command, env={"TMPDIR": "absent"}).err
    failed = fhash(*command, "--memory", "32K", env={"TMPDIR": "absent"}, code=2)
    assert "cannot keep a temporary file in absent" in failed.err and failed.text == ""


def test_holes_are_counted_but_neither_read_nor_reclaimable():
    os.mkdir("t")
    for name in "ab":
        write_sparse(f"t/{name}", 64 * MIB, {})
    whole = dedup("t")
    assert (whole["duplicate_bytes"], whole["reclaimable_bytes"]) == (64 * MIB, 0)
    write_sparse("t/huge", 4096 * MIB, {MIB: noise(4 * KIB), 3000 * MIB: noise(4 * KIB)})
    result = fhash("dedup", "t", "--chunk", "4K", "--json")
    (found,) = result.json["chunkings"]
    assert (found["chunks"], found["unique_chunks"]) == ((4096 + 128) * 256, 2)
    assert found["zero_bytes"] == result.json["bytes"] - 8 * KIB
    assert found["reclaimable_bytes"] == 4 * KIB
    assert " 8.0 KiB read" in result.err


@pytest.mark.parametrize("jobs", [1, 3])
def test_whole_files_with_holes_match_their_dense_copies_and_only_data_is_read(jobs):
    os.mkdir("t")
    expected = {}
    for index in range(20):
        size = MIB + 1001 * (index % 4)
        pieces = {0: noise(5000), 300_000 + index: noise(9), size - 1: b"end"[: index % 2]}
        write_sparse(f"t/{index}-sparse", size, dict(list(pieces.items())[index % 3 // 2 :]))
        content = Path(f"t/{index}-sparse").read_bytes()
        write(f"t/{index}-dense", content)
        expected[hashlib.sha256(content).hexdigest()] = [f"t/{index}-dense", f"t/{index}-sparse"]
    assert {g["digest"]: g["paths"] for g in dedup("t", "-j", jobs)["groups"]} == expected

    for name in "ab":
        write_sparse(name, 16 * MIB, {MIB: noise(4 * KIB)})
    assert " 32.0 KiB read" in fhash("dedup", "a", "b", "-j", jobs).err  # 24 of them samples


@pytest.mark.parametrize("mode", [(), ("--chunk", "4K,cdc:4K")])
def test_an_unreadable_file_matches_nothing(mode):
    make_tree("t", dict.fromkeys("abc", noise(100 * KIB)))
    os.chmod("t/a", 0)
    result = unprivileged("dedup", "--json", "t", *mode, code=2)
    assert "t/a: Permission denied" in result.err
    assert result.json == dedup("t/b", "t/c", *mode)


def test_a_file_that_changes_half_way_leaves_no_trace_in_the_figures():
    content = noise(2 * MIB)
    make_tree("t", {"a": content, "b": content[:MIB]})
    command = [FHASH, "dedup", "t", "--json", "--chunk", "4K", "-j1", "--bwlimit", "2M"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        time.sleep(0.3)
        while process.poll() is None:
            os.utime("t/a")
            time.sleep(0.02)
        out, err = process.communicate()
    assert process.returncode == 2 and b"t/a: changed while it was read" in err
    assert out == fhash("dedup", "t/b", "--json", "--chunk", "4K").out


@unsanitized
@pytest.mark.parametrize("mode", [(), ("--chunk", "4K")])
def test_few_descriptors_are_enough(mixed, mode):
    limited = ("sh", "-c", 'ulimit -n 20 && exec "$@"', "-")
    assert dedup(mixed, "-j8", *mode, under=limited) == dedup(mixed, *mode)


@as_root
@needs("losetup")
def test_a_block_device_is_an_operand():
    write("image", noise(5 * MIB))
    attached = run("losetup", "--find", "--show", "--read-only", "image", code=None)
    if attached.code != 0:
        pytest.skip("no loop device can be had")
    device = attached.text.strip()
    try:
        assert groups_of(dedup(device, "image")) == [[device, "image"]]
        report = dedup(device, "image", device, "--chunk", "4K")
        assert (report["files"], report["chunkings"][0]["duplicate_bytes"]) == (2, 5 * MIB)
    finally:
        run("losetup", "--detach", device)


def test_names_stay_text():
    make_tree("t", {b"\xff": "same", "new\nline\x1b[31m": "same"})
    (group,) = dedup("t")["groups"]
    assert base64.b64decode(group["paths_base64"][1]) == b"t/\xff"
    assert "t/new\\nline\\x1b[31m\n" in fhash("dedup", "t").text


def test_a_terminal_gets_the_top_groups_and_a_pipe_gets_all():
    make_tree("t", {f"{n}{copy}": noise(n) for n in range(1, 31) for copy in "ab"})
    assert fhash("dedup", "t").text.startswith("465 B reclaimable (50.0%) in 60 files, 930 B\n")
    assert fhash("dedup", "t").text.count("copies of") == 30
    seen = on_terminal("dedup", "t")
    assert seen.count(b"copies of") == 10 and b"20 more groups" in seen


def test_each_chunking_gets_a_bar():
    make_tree("t", {"a": noise(64 * KIB), "b": noise(64 * KIB) + bytes(64 * KIB)})
    text = fhash("dedup", "t", "--chunk", "4K,cdc:4K", env={"LC_ALL": "C"}).text
    assert "#" * 20 + "+" * 20 + "." * 20 in text
    assert "cdc:4K chunks: a backup store would save" in text
    assert "64.0 KiB   50.0%  t/b" in text


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--chunk 0", "not from 512 to 64M"),
        ("--chunk 65M", "not from 512 to 64M"),
        ("--chunk cdc:5M", "to cdc:4M"),
        ("--chunk 4K,", "--chunk"),
        ("--chunk " + ",".join(f"{n}K" for n in range(1, 18)), "at most 16"),
        ("--chunk 4K --apply hardlink", "whole files"),
        ("--chunk cdc:4K --apply reflink", "one fixed"),
        ("--chunk 4K,8K --apply reflink", "one fixed"),
        ("--chunk 1K --apply reflink", "multiple of 4K"),
        ("--min-run 1M", "only with --apply reflink"),
        ("--kernel none", "none"),
        ("absent", "absent: No such file"),
        ("/dev/null", "not a regular file"),
    ],
)
def test_bad_usage(arguments, complaint):
    assert complaint in fhash("dedup", *arguments.split(), code=2).err
