"""What the tests of dedup share."""

import contextlib
import os
import random
import signal
import subprocess
import time
from pathlib import Path

from harness import FHASH, fhash, write

KIB = 1024
MIB = 1024 * KIB
MOVE = ("--apply", "move", "--to", "out")
FILES = {"inbox/a": "same", "inbox/new": "news", "originals/a": "same", "originals/b": "same"}
MARKER = ".fhash-moved"


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def dedup(*arguments, **options):
    return fhash("dedup", "--json", *arguments, **options).json


def write_sparse(path, size, pieces):
    with open(path, "wb") as file:
        file.truncate(size)
        for offset, content in pieces.items():
            file.seek(offset)
            file.write(content)


def state_of(root):
    return {
        path: (path.read_bytes(), s.st_mtime_ns, s.st_uid, s.st_gid, s.st_mode, s.st_ino)
        for path in Path(root).rglob("*")
        if path.is_file() and path.name != MARKER and (s := path.stat())
    }


def injecting(*faults):
    return ("strace", "-f", "-o", "trace", *(f"--inject={fault}" for fault in faults))


@contextlib.contextmanager
def stopped_after(call, *arguments, faults=(), command="dedup"):
    """Runs fhash, and holds it still from the end of its first `call` to the end of the block."""
    words = [*injecting(f"{call}:signal=STOP:when=1", *faults), FHASH, command, "-j1", *arguments]
    trace = write("trace", "")
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        while "stopped by SIGSTOP" not in trace.read_text():
            assert process.poll() is None
            time.sleep(0.01)
        try:
            yield process
        finally:
            os.kill(int(trace.read_text().split()[0]), signal.SIGCONT)
            process.errors = process.communicate(timeout=60)[1]


def texts_in(root):
    files = (path for path in Path(root).rglob("*") if path.is_file() and path.name != MARKER)
    return {str(path.relative_to(root)): path.read_text() for path in files}


def moves(report):
    return [(action["path"], action["source"], action["status"]) for action in report["actions"]]
