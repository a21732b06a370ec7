"""Fails each system call of each command in turn, and kills each command at each of them.

A run must give the right result, or exit non-zero and say why. Either way no file is lost.
"""

import collections
import contextlib
import errno
import json
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

import mounting
from harness import LONG_AGO, fhash, make_tree, needs, run, unsanitized, write

pytestmark = [unsanitized, needs("strace")]

# Beyond this many uses of one call, a sample is tried. FHASH_THOROUGH=1 tries them all.
MOST_USES = 10_000 if os.environ.get("FHASH_THOROUGH") else 6
FIXED_TIME = {"SOURCE_DATE_EPOCH": str(LONG_AGO + 1000)}
MOVED = ("out/moved", "far/moved")
FAULTS = {
    "openat": ["EMFILE", "EIO", "EINTR"],
    "openat2": ["ENOSYS", "ENOMEM"],
    "newfstatat": ["EIO"],
    "fstat": ["EIO"],
    "getdents64": ["EIO", "EINTR"],
    "read": ["EIO", "EINTR"],
    "pread64": ["EIO", "EINTR"],
    "preadv2": ["EIO", "EAGAIN"],
    "readlink": ["EIO"],
    "readlinkat": ["EIO"],
    "lseek": ["EIO"],
    "ioctl": ["EIO"],
    "flistxattr": ["EIO"],
    "mmap": ["ENOMEM"],
    "write": ["ENOSPC", "EINTR"],
    "pwrite64": ["ENOSPC"],
    "fsync": ["EIO"],
    "close": ["EIO"],
    "fchmod": ["EIO"],
    "flock": ["ENOLCK"],
    "rename": ["EIO"],
    "renameat": ["EIO"],
    "renameat2": ["EIO"],
    "linkat": ["EMLINK"],
    "unlinkat": ["EIO"],
    "mkdirat": ["ENOSPC"],
    "ftruncate": ["ENOSPC"],
    "clone3": ["EAGAIN"],
}


@dataclass
class Scenario:
    command: str
    code: int = 0
    output: str = ""  # the file that it replaces
    setup: str = ""  # a command to run once, before the edit


SCENARIOS = {
    "sum": Scenario("sum t -j2"),
    "fsverity": Scenario("sum t/big -a fsverity -j2"),
    "sum -o": Scenario("sum t -j1 --xattrs -o m.json --sign k.key", output="m.json"),
    "verify": Scenario("verify m.json -j1 --pubkey k.pub", code=1),
    "verify list": Scenario("verify SUMS -j1", code=1),
    "update": Scenario("update m.json -j1 --sign k.key", output="m.json"),
    "scrub": Scenario("verify m.json -j1 --state state", code=1),
    "diff": Scenario("diff m.json m.json"),
    "convert": Scenario("convert m.json -o SUMS --format bsd", output="SUMS"),
    "dedup": Scenario("dedup t -j1 --json"),
    "dedup chunks": Scenario("dedup t -j1 --json --chunk 4K"),
    "hardlink": Scenario("dedup t -j1 --apply hardlink -q"),
    "move": Scenario("dedup t -j1 --apply move --to out/moved -q"),
    "move far": Scenario("dedup t -j1 --apply move --to far/moved -q"),
    "save plan": Scenario(
        "dedup t -j1 --apply move --to out --save-plan plan --json",
        output="plan",
        setup="dedup t --apply move --to out/moved --save-plan plan",
    ),
    "plan": Scenario(
        "dedup -j1 --plan plan -q", setup="dedup t --apply move --to out/moved --save-plan plan"
    ),
    "cache": Scenario(
        "dedup t -j1 --json --chunk 4K --cache cache", setup="dedup t --chunk 4K --cache cache"
    ),
}


def make_sample_tree(edited):
    make_tree(
        "t", {"a": "twin" * 2000, "d/b": "twin" * 2000, "d/c": edited, "big": "B" * 2_200_000}
    )
    os.symlink("a", "t/link")


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


class Bench:
    """A changed tree with its old manifest, put back after each run."""

    def __init__(self, scenario):
        self.scenario = scenario
        self.changes_tree = "-q" in scenario.command.split()
        make_sample_tree(edited="c")
        fhash("keygen", "-o", "k", "--no-password")
        fhash("sum", "t", "-o", "m.json", "--sign", "k.key", env=FIXED_TIME)
        fhash("sum", "t", "-o", "SUMS")
        if scenario.setup:
            fhash(*scenario.setup.split())
        write("t/d/c", "edited")
        self.tree = contents("t")
        self.before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}

        self.right = self.run("-e", "trace=all")
        assert self.right.code == scenario.code
        self.after = scenario.output and Path(scenario.output).read_bytes()
        self.calls = self.traced_calls()

    def run(self, *strace_options):
        shutil.rmtree("m.json.fhash", ignore_errors=True)
        for path in Path().iterdir():
            if path.is_file():
                path.unlink()
        for path, content in self.before.items():
            path.write_bytes(content)
        if self.changes_tree:
            for folder in ("t", *MOVED):
                shutil.rmtree(folder, ignore_errors=True)
            make_sample_tree(edited="edited")
        strace = ("strace", "-f", "-qq", "-o", "../trace", *strace_options)
        return fhash(
            *self.scenario.command.split(), under=strace, code=None, env=FIXED_TIME, timeout=30
        )

    @staticmethod
    def traced_calls():
        """Each call and the numbers of its uses, without those of the dynamic loader."""
        names = re.findall(r"^\d+ +(\w+)\(", Path("../trace").read_text(), re.MULTILINE)
        loader = collections.Counter(names[: names.index("fcntl")])
        calls = {}
        for name, count in collections.Counter(names).items():
            uses = range(loader[name] + 1, count + 1)
            calls[name] = sorted({*uses[:: len(uses) // MOST_USES + 1], *uses[-2:]})
        return calls

    def check_nothing_is_lost(self, what):
        now = contents("t")
        for folder in MOVED:
            for path, content in contents(folder).items():
                if "fhash-tmp" not in path.name and path.name != ".fhash-moved":
                    assert path.relative_to(folder) == Path("t/d/b"), what
                    assert now.setdefault(Path("t/d/b"), content) == content, what
        assert {path: now.get(path) for path in self.tree} == self.tree, what
        if Path("state").exists():
            json.loads(Path("state").read_text())
        if self.scenario.output == "m.json":
            json.loads(Path("m.json").read_text())
            fhash(
                "verify",
                "m.json",
                "--pubkey",
                "k.pub",
                "--shard",
                "1/99",
                "--ignore",
                "unreadable,added,modified",
                code=0,
            )

    def leftovers(self):
        return [path for path in Path().rglob("*") if "fhash-tmp" in path.name]


@pytest.fixture(params=SCENARIOS)
def bench(request):
    if run("strace", "-o", "/dev/null", "true", code=None).code != 0:
        pytest.skip("tracing is not allowed here")
    os.mkdir("work")
    with contextlib.ExitStack() as stack:
        if request.param in ("move far", "plan"):  # also spares them the wait for syncfs
            stack.enter_context(mounting.tmpfs("work"))
            stack.enter_context(mounting.tmpfs("work/far"))
        stack.callback(os.chdir, os.getcwd())
        os.chdir("work")
        os.mkdir("out")
        yield Bench(SCENARIOS[request.param])


def test_a_failed_call_gives_the_right_result_or_says_why_not(bench):
    failures = 0
    for call, errors in FAULTS.items():
        for error in errors:
            for use in bench.calls.get(call, []):
                result = bench.run(
                    "-e", f"trace={call}", "-e", f"inject={call}:error={error}:when={use}"
                )
                what = f"{error} in {call} {use}: exit {result.code}\n{result.text}{result.err}"
                if result.code in (2, 3):
                    failures += 1
                    said = (result.err + result.text).lower()
                    assert (
                        os.strerror(getattr(errno, error)).lower() in said
                        or "out of memory" in said
                    ), what
                    assert error != "EINTR", what
                else:
                    assert result.code == bench.right.code, what
                    assert result.out == bench.right.out or bench.changes_tree, what
                    assert (
                        not bench.after or Path(bench.scenario.output).read_bytes() == bench.after
                    ), what
                bench.check_nothing_is_lost(what)
                assert not bench.leftovers() or call == "unlinkat", what
    assert failures > 0


@pytest.mark.parametrize("signal", ["INT", "TERM", "KILL"])
@pytest.mark.parametrize(
    "bench",
    ["sum -o", "update", "scrub", "hardlink", "move", "move far", "save plan", "cache"],
    indirect=True,
)
def test_a_signal_at_any_moment_leaves_the_old_or_the_new(bench, signal):
    output = bench.scenario.output
    changing = (
        "write",
        "pwrite64",
        "fsync",
        "rename",
        "renameat",
        "renameat2",
        "linkat",
        "unlinkat",
    )
    for call in ("openat", *changing):
        for use in bench.calls.get(call, []):
            result = bench.run(
                "-e", f"trace={call}", "-e", f"inject={call}:signal={signal}:when={use}"
            )
            what = f"SIG{signal} at {call} number {use}: exit {result.code}"
            assert result.code < 0, what
            assert not output or Path(output).read_bytes() in (
                bench.before[Path(output)],
                bench.after,
            ), what
            bench.check_nothing_is_lost(what)
            assert signal == "KILL" or not bench.leftovers(), what
