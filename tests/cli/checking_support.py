"""What the tests of fhash's promises share."""

import contextlib
import hashlib
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import FHASH, Run, entries_of, fhash, run

THOROUGH = bool(os.environ.get("FHASH_THOROUGH"))
SECOND = 10**9


def sha256(content):
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def verdicts(*arguments, code):
    return fhash(*arguments, "--json", code=code).verdicts


def digests_of(manifest):
    entries = entries_of(manifest)
    return {path: entry["digest"] for path, entry in entries.items() if "digest" in entry}


def generation_of(manifest):
    return json.loads(Path(manifest).read_bytes())["generation"]


def history_files(manifest):
    return sorted(Path(f"{manifest}.fhash/history").glob("*.jsonl"))


def history_of(manifest):
    files = history_files(manifest)
    return [json.loads(line) for path in files for line in path.read_bytes().splitlines()[1:]]


def set_mtime(path, nanoseconds):
    os.utime(path, ns=(nanoseconds, nanoseconds))


def files_below(folder):
    return sorted(path for path in Path(folder).rglob("*") if path.is_file())


def wait_until(condition, what):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.005)


def strace(*options):
    """A command to put in front of fhash, which logs to `trace`. Skips where that cannot work."""
    if os.environ.get("FHASH_SANITIZE"):
        pytest.skip("cannot run under a sanitizer")
    if not shutil.which("strace"):
        pytest.skip("not installed: strace")
    if run("strace", "-o", os.devnull, "true", code=None).code != 0:
        pytest.skip("tracing is not allowed here")
    return ("strace", "-f", "-qq", "-o", "trace", *options)


class Paused:
    """Holds fhash still after a system call on a path, for the length of a `with` block.

    Afterwards `result` is the finished run.
    """

    def __init__(self, *arguments, after, on, use=1):
        stop = f"inject={after}:signal=STOP:when={use}"
        self.command = [*strace("-P", on, "-e", f"trace={after}", "-e", stop), FHASH, *arguments]

    def __enter__(self):
        trace, pipe = Path("trace"), subprocess.PIPE
        trace.write_text("")
        self.process = subprocess.Popen(
            self.command, stdout=pipe, stderr=pipe, start_new_session=True
        )

        def stopped():
            assert self.process.poll() is None, f"it ended early: {self.process.communicate()}"
            return "stopped by SIGSTOP" in trace.read_text()

        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self.kill)
            wait_until(stopped, "it stops")
            on_failure.pop_all()
        return self

    def __exit__(self, *_):
        try:
            wait_until(self.resume, "it ends")
        finally:
            self.kill()

    def resume(self):
        # Each thread counts its own calls, so the program may stop more than once.
        os.killpg(self.process.pid, signal.SIGCONT)
        try:
            outputs = self.process.communicate(timeout=0.05)
        except subprocess.TimeoutExpired:
            return False
        self.result = Run(subprocess.CompletedProcess((), self.process.returncode, *outputs))
        return True

    def kill(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.communicate()
