"""Bags, and evidence of what a command has read or looked at."""

import hashlib
import os
import re
import time
from pathlib import Path

import pytest

from harness import fhash, make_tree, run, write


def make_bag(bag, files, algorithms=("md5", "sha256")):
    make_tree(Path(bag, "data"), files)
    write(Path(bag, "bagit.txt"), "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n")
    for algorithm in algorithms:
        lines = (
            f"{hashlib.new(algorithm, Path(bag, 'data', name).read_bytes()).hexdigest()}  "
            f"data/{name}\n"
            for name in files
        )
        write(Path(bag, f"manifest-{algorithm}.txt"), "".join(lines))


def traced(calls, *arguments, **options):
    """The run, and its system calls, with the path of each descriptor."""
    if run("strace", "-o", os.devnull, "true", code=None).code != 0:
        pytest.skip("tracing is not allowed here")
    strace = ("strace", "-f", "-qq", "-y", "-s", "0", "-o", "trace", "-e", f"trace={calls}")
    return fhash(*arguments, under=strace, **options), Path("trace").read_text()


def settle(folder):
    """Waits until the files are too old to be read a second time for safety."""
    newest = max(path.stat().st_ctime_ns for path in Path(folder).rglob("*"))
    tick = 0.1 if newest % 10**9 else 2.1
    time.sleep(max(0, newest / 1e9 + tick - time.time()))


def amount_read(result):
    """As the summary puts it, such as "12 B"."""
    return re.search(r"([\d.,]+ \w+) read in", result.err)[1]
