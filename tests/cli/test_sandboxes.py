"""Under a seccomp filter that kills, as systemd's does, every command takes the plain way."""

import os
import platform
import struct
import sys
import time
from pathlib import Path

import pytest

from harness import fhash, make_tree, needs, run, unsanitized

pytestmark = unsanitized

# x86-64's numbers, then AArch64's.
CALLS = {
    "io_uring_setup": (425, 425),
    "io_uring_enter": (426, 426),
    "io_uring_register": (427, 427),
    "openat2": (437, 437),
    "cachestat": (451, 451),
    "mincore": (27, 232),
    "sched_setaffinity": (203, 122),
    "sched_setscheduler": (144, 119),
    "ioprio_set": (251, 30),
}
CONFINE = """
import ctypes, os, struct, sys
code = bytes.fromhex(sys.argv[1])
rules = ctypes.create_string_buffer(code)
program = struct.pack("HP", len(code) // 8, ctypes.addressof(rules))
prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
if prctl(38, word(1), word(0), word(0), word(0)) or prctl(22, word(2), program): sys.exit(77)
os.execvp(sys.argv[2], sys.argv[2:])
"""


def killing(*calls):
    """A command to put in front of another."""
    if platform.machine() not in ("x86_64", "aarch64"):
        pytest.skip("the numbers of this processor's system calls are not known")
    steps = [(0x20, 0, 0, 0)]  # load the call's number
    for call in calls:
        steps += [(0x15, 0, 1, CALLS[call][platform.machine() == "aarch64"]), (6, 0, 0, 1 << 31)]
    steps.append((6, 0, 0, 0x7FFF0000))  # allow
    code = b"".join(struct.pack("HBBI", *step) for step in steps)
    command = (sys.executable, "-c", CONFINE, code.hex())
    if run(*command, "true", code=None).code == 77:
        pytest.skip("seccomp is not possible here")
    return command


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    files = {f"a/b/{i}": str(i) for i in range(400)} | {"big": os.urandom(20 << 20)}
    tree = make_tree(tmp_path_factory.mktemp("aged"), files)
    time.sleep(3.2)  # only files with an old ctime go to io_uring
    return tree


@pytest.mark.parametrize("calls", [CALLS, ["io_uring_enter"]], ids=["all", "one"])
def test_no_command_is_killed(tree, calls):
    under = killing(*calls)
    assert fhash("sum", tree, "-j1", under=under).out == fhash("sum", tree).out
    fhash("sum", tree, "-o", "m.json", "-j2", "--idle", under=under)
    fhash("verify", "m.json", "--no-cache", under=under)
    fhash("copy", tree, "--to", "copy", under=under)
    # A big file that is not in the cache is fetched ahead.
    with open("copy/big", "rb") as big:
        os.posix_fadvise(big.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    fhash("verify", "copy", under=under)


@needs("strace")
def test_what_the_filter_allows_is_still_used(tree):
    strace = ("strace", "-qq", "-o", "trace", "-e", "trace=io_uring_setup")
    fhash("sum", tree, "-j1", under=(*killing("cachestat"), *strace))
    assert "io_uring_setup" in Path("trace").read_text()
