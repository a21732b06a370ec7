"""copy through kills, full disks, and file systems that lose names or bytes."""

import collections
import mmap
import os
import re
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest

from container_support import MIB, digests_of, noise
from copy_support import copy, files_in
from harness import FHASH, fhash, make_tree, needs, rot, run, unsanitized, write
from mounting import Mount, bindfs, disk

WRITING = ("openat", "mkdir", "mkdirat", "pwrite64", "write", "fallocate", "ftruncate", "fchmod")
WRITING += ("utimensat", "symlinkat", "linkat", "syncfs", "fsync", "renameat2", "renameat")
WRITING += ("rename", "unlinkat", "unlink", "rmdir")


def each_fault(fault):
    """Copies anew for each use of each writing call, with the fault at that one."""

    def attempt(*options):
        shutil.rmtree("A", ignore_errors=True)
        strace = ("strace", "-f", "-qq", "-o", "trace", *options)
        return fhash("copy", "card", "--to", "A", "-j1", under=strace, code=None)

    if run("strace", "-o", os.devnull, "true", code=None).code != 0:
        pytest.skip("tracing is not allowed here")
    assert attempt("-e", "trace=all").code == 0
    uses = collections.Counter()
    for call, arguments in re.findall(r"^\d+ +(\w+)\((.*)", Path("trace").read_text(), re.M):
        uses[call] += 1
        is_reading = call == "openat" and "O_CREAT" not in arguments
        if call in WRITING and not is_reading and not arguments.startswith(("1,", "2,")):
            injection = f"inject={call}:{fault}:when={uses[call]}"
            yield injection, attempt("-e", f"trace={call}", "-e", injection)


@unsanitized
@needs("strace")
@pytest.mark.parametrize("fault", ["signal=KILL", "error=ENOSPC"])
def test_wherever_it_ends_no_name_holds_a_part_and_the_next_run_finishes(fault):
    make_tree("card", {"a": "one", "d/b": noise(MIB)})
    os.link("card/a", "card/d/twin")
    os.symlink("a", "card/link")
    os.chmod("card/d", 0o750)
    wanted = digests_of("card")
    outcomes = set()
    for what, result in each_fault(fault):
        named = {k: v for k, v in files_in("A").items() if ".fhash-tmp-" not in k}
        assert named.items() <= wanted.items(), what
        assert result.code != 0 or named == wanted, what
        outcomes.add(len(named))
        copy()
        extra = fhash("diff", "card", "A", "--json", code=1).verdicts
        assert [name for name in extra if "manifest.json" not in name] == [], what
        fhash("verify", "A")
        assert os.path.samefile("A/a", "A/d/twin"), what
    assert outcomes == {0, 1, 2, 3}


@unsanitized
@needs("strace")
def test_a_write_to_the_source_is_seen_though_it_keeps_the_mtime():
    make_tree("card", {"a": "one"})
    stop = ("-e", "trace=syncfs", "-e", "inject=syncfs:signal=STOP:when=1")
    command = ("strace", "-f", "-qq", "-o", write("trace", ""), *stop, FHASH, "copy", "card")
    with subprocess.Popen([*command, "--to", "A"], start_new_session=True) as process:
        deadline = time.monotonic() + 60
        while "stopped" not in Path("trace").read_text() and time.monotonic() < deadline:
            time.sleep(0.01)
        rot("card/a")
        while process.poll() is None and time.monotonic() < deadline + 60:
            os.killpg(process.pid, signal.SIGCONT)
            time.sleep(0.01)
        process.kill()
    assert process.returncode == 1 and Path("A/a").read_text() == "one"


def small_disk(folder, size):
    return Mount(folder, "mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs")


def test_too_little_room_is_found_first_and_stops_no_other_target():
    make_tree("card", {"a": noise(MIB), "b": noise(MIB, 1)})
    with small_disk("small", "1500k"):
        result = copy(to=("small", "A"), code=2)
        assert re.search(r"small: has room for .*, and the copy needs 2", result.err)
        assert os.listdir("small") == []
    assert files_in("A") == files_in("card")


def test_a_disk_that_fills_up_stops_no_other_target():
    make_tree("card", {f"{i:03}": "a page for a few bytes" for i in range(100)})
    with small_disk("small", "200k"):
        result = copy(to=("small", "A"), code=2)
        assert result.err.count("No space left") <= 2 and "nothing more is copied" in result.err
        assert files_in("small").items() < files_in("card").items()
        run("mount", "-o", "remount,size=2m", "small")
        copy(to=("small", "A"), code=2)  # it is still a tmpfs
        assert files_in("small") == files_in("card")


def test_a_copy_in_memory_is_made_but_proves_nothing():
    make_tree("card", {"a": "one"})
    with small_disk("memory", "1m"):
        assert "memory: is only in memory" in copy(to=("memory", "A"), code=2).err
        fhash("verify", "memory")


def test_what_cannot_leave_the_cache_is_not_proven():
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (6, 5):
        pytest.skip("this kernel does not tell what is cached")
    make_tree("card", {"held": noise(50_000), "free": noise(9000)})
    with disk("ext4-journal", "stick"):
        copy(to=("stick/A",))
        with open("stick/A/held", "rb") as file:
            pages = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        with pages:
            assert pages[:] == noise(50_000)
            errors = copy(to=("stick/A",), code=2).err
        assert "held: another program holds it" in errors and "free" not in errors
        copy(to=("stick/A",))


def test_names_that_exfat_cannot_hold_are_named():
    make_tree("card", {"good": "1", "what?/below": "2", "d/README": "3", "d/ReadMe": "3"})
    os.symlink("good", "card/link")
    os.link("card/good", "card/twin")
    with disk("exfat", "stick"):
        errors = copy(to=("stick/A",), code=2).err
        assert "stick/A/what?: its file system cannot hold this name" in errors
        assert "stick/A/d/ReadMe: its file system takes this name for d/README" in errors
        assert set(files_in("stick/A")) == {"good", "twin", "d/README"}
        shutil.rmtree("card/what?")
        os.remove("card/d/ReadMe")
        assert "stick/A/link: no symlink can be made" in copy(to=("stick/A",), code=2).err
        fhash("verify", "stick/A")
        os.remove("card/link")
        copy(to=("stick/A",))


def test_a_view_needs_the_users_word():
    make_tree("card", {"a": "one"})
    os.mkdir("real")
    with bindfs("real", "view"), bindfs("card", "mirror"):
        assert "--assume-separate" in copy(to=("view/A",), code=2).err
        copy("--assume-separate", to=("view/A",))
        copy("--assume-separate", to=("mirror",), code=2)
    assert os.listdir("card") == ["a"]


@unsanitized
@needs("strace")
@pytest.mark.parametrize("kind", ["ext4", "xfs", "btrfs"])
def test_what_the_disk_damages_gets_no_name(kind):
    """The page cache keeps the good bytes, so only a real read of the disk can tell."""
    marker = b"these bytes are damaged on the disk"
    make_tree("card", {"bad": noise(50_000) + marker + noise(50_000), "good": noise(9000, 1)})
    with disk(kind, "stick") as stick:

        def damage():
            deadline = time.monotonic() + 60
            while "syncfs" not in Path("trace").read_text() and time.monotonic() < deadline:
                time.sleep(0.01)
            stick.damage(marker)

        write("trace", "")
        damager = threading.Thread(target=damage)
        damager.start()
        pause = (
            "-e",
            "trace=syncfs",
            "-e",
            "inject=syncfs:delay_exit=2s:when=1",
            "-e",
            "status=successful",
        )
        result = copy(to=("stick/A",), under=("strace", "-f", "-qq", "-o", "trace", *pause), code=2)
        damager.join()
        assert re.search("stick/A/bad: (read back differently|Input/output error)", result.err)
        assert set(files_in("stick/A")) == {"good"}
        copy(to=("stick/A",))
