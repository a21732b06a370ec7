"""dedup --apply: hard links where the tests run, reflinks on XFS and btrfs images."""

import contextlib
import ctypes
import mmap
import os
import shutil
import signal
from pathlib import Path

import pytest

from dedup_support import KIB, MIB, dedup, injecting, noise, state_of, stopped_after, write_sparse
from harness import as_root, fhash, make_tree, needs, run, unprivileged, unsanitized, write

HARDLINK = ("--apply", "hardlink")
REFLINK = ("--apply", "reflink")
CHUNKS = ("--chunk", "4K")
whole_and_chunked = pytest.mark.parametrize("mode", [(), CHUNKS], ids=["whole", "chunks"])
links_here = pytest.mark.usefixtures("not_on_overlay")
ON_OVERLAY = "on overlayfs, where linking can lose writes or use more space"


@contextlib.contextmanager
def mounted(folder, *source):
    Path(folder).mkdir()
    if run("mount", *source, folder, code=None).code != 0:
        pytest.skip("mounting is not possible here")
    try:
        yield Path(folder)
    finally:
        run("umount", folder)


@contextlib.contextmanager
def file_system(kind, folder, *options):
    if not shutil.which(f"mkfs.{kind}"):
        pytest.skip(f"not installed: mkfs.{kind}")
    image = Path(f"{folder}.img")
    write_sparse(image, 512 * MIB, {})
    try:
        run(f"mkfs.{kind}", "-q", *options, image)
        with mounted(folder, "-o", "loop", image) as root:
            yield root
    finally:
        image.unlink()


@pytest.fixture(params=["xfs", "btrfs"])
def cow(request):
    with file_system(request.param, "fs") as root:
        yield root


@pytest.fixture
def not_on_overlay():
    if run("stat", "-f", "-c", "%T", ".").text.strip() == "overlayfs":
        pytest.skip("nothing is hard-linked on overlayfs; set TMPDIR to another file system")


@contextlib.contextmanager
def overlay(lower_files):
    """Yields the merged folder and the upper one. tmpfs can hold layers even inside a container."""
    with mounted("layers", "-t", "tmpfs", "tmpfs") as layers:
        make_tree(layers / "lower", lower_files)
        (layers / "upper").mkdir()
        (layers / "work").mkdir()
        options = ",".join(f"{n}dir={layers.resolve()}/{n}" for n in ("lower", "upper", "work"))
        with mounted("merged", "-t", "overlay", "-o", options, "overlay") as merged:
            yield merged, layers / "upper"


@contextlib.contextmanager
def mapped_and_closed(path, size):
    """A shared mapping with no descriptor left open. Python's mmap would keep one."""
    libc = ctypes.CDLL(None)
    libc.mmap.restype = ctypes.c_void_p
    length, access = ctypes.c_size_t(size), mmap.PROT_READ | mmap.PROT_WRITE
    with open(path, "r+b") as file:
        address = libc.mmap(None, length, access, mmap.MAP_SHARED, file.fileno(), ctypes.c_long(0))
    assert address != ctypes.c_void_p(-1).value
    try:
        yield address
    finally:
        libc.munmap(ctypes.c_void_p(address), length)


def plan_of(report):
    return [(action["path"], action["source"], action["bytes"]) for action in report["actions"]]


def reclaimable(report):
    return report.get("chunkings", [report])[0]["reclaimable_bytes"]


def reflink(source, target):
    run("cp", "--reflink=always", source, target)


@links_here
def test_hardlink_keeps_the_first_copy_and_replaces_every_name_of_the_others():
    content, long_name = noise(300 * KIB), "n" * 255
    make_tree("t", {"z/a": content, "b": content, long_name: content, "other": noise(300 * KIB, 1)})
    os.link("t/b", "t/b2")
    os.symlink("t/b", "link")
    before, command = state_of("t"), ("t/z", "link", "t", *HARDLINK)
    planned = dedup(*command, "--dry-run")
    assert state_of("t") == before and "freed_bytes" not in planned

    done = dedup(*command)
    assert plan_of(done) == plan_of(planned)
    assert plan_of(done) == [(name, "t/z/a", len(content)) for name in ("link", f"t/{long_name}")]
    kept = before[Path("t/z/a")]
    assert state_of("t") == {path: old if path.name == "other" else kept
                             for path, old in before.items()}  # fmt: skip
    assert os.readlink("link") == "t/b"
    assert dedup(*command).items() >= {"actions": [], "freed_bytes": 0}.items()


@as_root
@links_here
def test_hardlink_says_why_it_leaves_a_copy():
    names = ["a", "group", "mode", "mode2", "outside", "owner", "xattrs"]
    make_tree("t", dict.fromkeys(names, "same"))
    os.chown("t/owner", 1, -1)
    os.chown("t/group", -1, 1)
    os.chmod("t/mode", 0o600)
    os.chmod("t/mode2", 0o600)
    os.setxattr("t/xattrs", "user.note", b"mine")
    os.link("t/outside", "elsewhere")
    assert "t/mode -> t/a: differs in mode\n" in fhash("dedup", "t", *HARDLINK, "-n").text
    assert {a["path"]: a.get("reason") for a in dedup("t", *HARDLINK)["actions"]} == {
        **{f"t/{what}": f"differs in {what}" for what in ("owner", "group", "mode", "xattrs")},
        "t/outside": "has hard links outside the scan",
        "t/mode2": None,
    }
    assert len({os.stat(f"t/{name}").st_ino for name in names}) == len(names) - 1
    assert os.path.samefile("t/mode", "t/mode2")


@pytest.mark.parametrize("routes", [("t", "./t"), ("t", "t/b"), ("-L", "t")])
@links_here
def test_a_name_that_is_reached_twice_does_not_pass_for_a_link_outside_the_scan(routes):
    make_tree("t", dict.fromkeys("ab", "same"))
    os.symlink("b", "t/link")
    os.link("t/b", "elsewhere")
    (action,) = dedup(*routes, *HARDLINK)["actions"]
    assert action.get("reason") == "has hard links outside the scan"
    assert os.path.samefile("t/b", "elsewhere")
    dedup(*routes, "elsewhere", *HARDLINK)
    assert os.stat("t/a").st_nlink == 3


@links_here
def test_hardlink_leaves_what_it_may_not_replace_or_someone_is_writing():
    before = state_of(make_tree("t", dict.fromkeys(["a", "busy", "locked/b"], "same")))
    os.chmod("t/locked", 0o555)
    with open("t/busy", "ab"):
        result = unprivileged("dedup", "t", *HARDLINK, code=2)
    assert "t/locked/b: cannot link to t/a: Permission denied" in result.err
    assert "t/busy is open for writing" in result.err
    assert state_of("t") == before


@unsanitized
@needs("strace")
@pytest.mark.parametrize("fault", ["linkat:error=EMLINK", "renameat2:error=EIO"])
@links_here
def test_both_files_stay_when_linking_fails(fault):
    before = state_of(make_tree("t", {"a": "same", "b": "same"}))
    assert "cannot link" in fhash("dedup", "t", *HARDLINK, under=injecting(fault), code=2).err
    assert state_of("t") == before


@unsanitized
@needs("strace")
@pytest.mark.parametrize("call", ["linkat", "renameat2", "unlinkat"])
@pytest.mark.parametrize("name", ["TERM", "KILL"])
@links_here
def test_every_path_keeps_its_content_when_hardlink_is_killed(call, name):
    make_tree("t", dict.fromkeys("abc", "same"))
    result = fhash("dedup", "t", *HARDLINK, under=injecting(f"{call}:signal={name}"), code=None)
    assert result.code == -signal.Signals[f"SIG{name}"]
    assert [Path("t", file).read_text() for file in "abc"] == ["same"] * 3
    assert name == "KILL" or sorted(os.listdir("t")) == ["a", "b", "c"]


@unsanitized
@needs("strace")
@pytest.mark.parametrize("edited", ["a", "b"])
@links_here
def test_hardlink_spares_an_edit_after_the_scan_that_kept_size_and_mtime(edited):
    make_tree("t", {"a": "same", "b": "same"})
    with stopped_after("syncfs", "t", *HARDLINK) as process:
        write(f"t/{edited}", "edit", os.stat(f"t/{edited}").st_mtime)
    assert process.returncode == 2 and "changed since it was read" in process.errors
    assert Path("t", edited).read_text() == "edit" and not os.path.samefile("t/a", "t/b")


@unsanitized
@needs("strace")
@links_here
def test_hardlink_spares_a_file_that_is_saved_at_the_last_moment():
    make_tree("t", {"a": "same", "b": "same"})
    with stopped_after("linkat", "t", *HARDLINK) as process:
        write("saved", "edit").rename("t/b")
    assert process.returncode == 2
    assert {p.name: p.read_text() for p in Path("t").iterdir()} == {"a": "same", "b": "edit"}


@links_here
@pytest.mark.parametrize("mapped", ["a", "b"])
def test_hardlink_leaves_a_file_that_is_mapped_for_writing(mapped):
    make_tree("t", {"a": "same", "b": "same"})
    with mapped_and_closed(f"t/{mapped}", 4):
        assert f"t/{mapped} is open for writing" in fhash("dedup", "t", *HARDLINK, code=2).err
    assert not os.path.samefile("t/a", "t/b")


@pytest.mark.parametrize(("mapped", "other"), ["ab", "ba"])
def test_hardlink_on_an_overlay_loses_no_write_through_a_mapping(mapped, other):
    with overlay({}) as (merged, _):
        make_tree(merged, {"a": "same", "b": "same"})
        with mapped_and_closed(merged / mapped, 4) as address:
            (action,) = dedup(merged, *HARDLINK)["actions"]
            ctypes.memmove(address, b"edit", 4)
        assert ((merged / mapped).read_text(), (merged / other).read_text()) == ("edit", "same")
    assert (action["status"], action["reason"]) == ("skipped", ON_OVERLAY)


@pytest.mark.parametrize("lower", ["a", "b", "ab"])
def test_hardlink_on_an_overlay_copies_nothing_up(lower):
    content = noise(MIB)
    with overlay(dict.fromkeys(lower, content)) as (merged, upper):
        make_tree(merged, {name: content for name in "ab" if name not in lower})
        before = state_of(upper)
        planned, done = dedup(merged, *HARDLINK, "-n"), dedup(merged, *HARDLINK)
        assert state_of(upper) == before
    assert planned["actions"] == done["actions"]
    assert [(a["status"], a["reason"]) for a in done["actions"]] == [("skipped", ON_OVERLAY)]


@links_here
def test_an_overlay_does_not_stop_hardlink_elsewhere():
    make_tree("t", {"a": "same", "b": "same"})
    with overlay({"a": "same", "b": "same"}) as (merged, _):
        actions = dedup(merged, "t", *HARDLINK)["actions"]
    assert [a["path"] for a in actions if a["status"] == "done"] == ["t/b"]
    assert os.path.samefile("t/a", "t/b")


@pytest.mark.parametrize("method", [HARDLINK, REFLINK])
def test_each_file_system_keeps_a_copy(method):
    with file_system("xfs", "fs"):
        for name in ("a", "fs/b", "fs/c"):
            write(name, noise(4 * MIB))
        report = dedup("a", "fs", *method)
    assert [(a["path"], a["source"], a["status"]) for a in report["actions"]] == [
        ("fs/b", "a", "skipped"),
        ("fs/c", "fs/b", "done"),
    ]
    assert report["freed_bytes"] > 3.9 * MIB


@whole_and_chunked
def test_reflink_frees_the_space_changes_nothing_else_and_is_done_once(cow, mode):
    content = noise(35 * MIB + 101)  # more than one call takes, and a tail
    make_tree(cow, {"a": content, "b": content})
    os.chmod(cow / "b", 0o400)
    before = state_of(cow)
    planned = dedup(cow, *mode, *REFLINK, "-n")
    done = dedup(cow, *mode, *REFLINK)
    assert plan_of(planned) == plan_of(done) == [("fs/b", "fs/a", len(content))]
    assert reclaimable(done) == len(content)
    assert done["freed_bytes"] > 0.98 * len(content)
    assert state_of(cow) == before
    again = dedup(cow, *mode, *REFLINK)
    assert (reclaimable(again), again["actions"], again["freed_bytes"]) == (0, [], 0)


def test_neighbouring_chunks_are_shared_as_one_run_in_any_memory(cow):
    long, short, own = noise(3 * MIB), noise(8 * KIB, 1), noise(4 * KIB, 2)
    make_tree(cow, {"a": long + own + short, "b": short + long, "c": noise(MIB, 3) * 3})
    before, command = state_of(cow), ("dedup", cow, *CHUNKS, *REFLINK)
    plan = fhash(*command, "-n").text
    assert "fs/b -> fs/a in 2 runs\n" in plan and "fs/c -> fs/c in 2 runs\n" in plan
    assert fhash(*command, "-n", "--memory", "1K").text == plan
    assert plan_of(dedup(*command[1:], "--min-run", "2M")) == [("fs/b", "fs/a", 3 * MIB)]
    fhash(*command, "--memory", "1K")
    assert state_of(cow) == before
    assert dedup(*command[1:])["actions"] == []


@whole_and_chunked
def test_only_storage_of_its_own_makes_a_copy_reclaimable(cow, mode):
    make_tree(cow, {"t/a": noise(MIB), "t/b": noise(MIB), "snapshot": noise(MIB)})
    reflink(cow / "snapshot", cow / "t/c")
    for name in ("holes", "holes2"):
        write_sparse(cow / "t" / name, 2 * MIB, {})
    # Nothing would come of c giving up its extents, so it is the others that do.
    done = dedup(cow / "t", *mode, *REFLINK)
    assert reclaimable(done) == 2 * MIB and done["freed_bytes"] > 1.9 * MIB
    again = dedup(cow, *mode, *REFLINK)
    assert (reclaimable(again), again["actions"]) == (0, [])


@whole_and_chunked
def test_two_families_of_reflinks_become_one(cow, mode):
    make_tree(cow, {"a": noise(MIB), "b": noise(MIB)})
    reflink(cow / "a", cow / "a2")
    reflink(cow / "b", cow / "b2")
    done = dedup(cow, *mode, *REFLINK)
    assert plan_of(done) == [("fs/b", "fs/a", MIB), ("fs/b2", "fs/a", MIB)]
    assert done["freed_bytes"] > 0.9 * MIB


@unsanitized
@needs("strace")
def test_reflink_spares_an_edit_after_the_scan(cow):
    make_tree(cow, {"a": noise(MIB), "b": noise(MIB)})
    with stopped_after("syncfs", cow, *REFLINK) as process:
        write(cow / "b", noise(MIB, 1), (cow / "b").stat().st_mtime)
    assert process.returncode == 2 and "changed since it was read" in process.errors
    assert (cow / "b").read_bytes() == noise(MIB, 1)


@unsanitized
@needs("strace")
def test_a_call_that_makes_no_progress_is_not_repeated():
    with file_system("xfs", "fs") as root:
        make_tree(root, {"a": noise(MIB), "b": noise(MIB)})
        command = ("dedup", root, "-j1", *REFLINK)
        fhash(*command, "-n", under=("strace", "-o", "trace", "-e", "trace=ioctl"))
        calls_before = Path("trace").read_text().count("ioctl(")
        idle = injecting(f"ioctl:retval=0:when={calls_before + 1}+")
        assert "made no progress" in fhash(*command, under=idle, code=2).err


@pytest.mark.parametrize("making", [("ext4",), ("xfs", "-m", "reflink=0")], ids=["ext4", "xfs"])
def test_a_file_system_without_reflinks_says_so_once(making):
    with file_system(making[0], "fs", *making[1:]) as root:
        before = state_of(make_tree(root, dict.fromkeys("abc", noise(8 * KIB))))
        result = fhash("dedup", root, *REFLINK, code=2)
        assert result.err.count("this file system cannot share extents") == 1
        assert state_of(root) == before


def test_a_full_temporary_disk_is_a_clear_error():
    write("file", noise(4 * MIB))
    with mounted("tiny", "-t", "tmpfs", "-o", "size=16k", "tmpfs"):
        command = ("dedup", "file", "--chunk", "512", "--memory", "16K")
        result = fhash(*command, env={"TMPDIR": "tiny"}, code=2)
    assert "cannot keep a temporary file in tiny: No space left on device" in result.err
