"""repair and parity through failed calls, kills and bad sectors."""

import collections
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import FHASH, fhash, needs, run, unsanitized, write
from mounting import Mount
from repair_support import SECTOR, contents, damage, noise, record_with_parity

pytestmark = unsanitized

SLOW_FS = Path(FHASH).parent / "tests/slow_fs"
GOOD = noise(300_000)
CHANGING = ("openat", "mkdir", "pwrite64", "write", "fsync", "fdatasync", "linkat", "renameat2")
CHANGING += ("rename", "unlinkat", "unlink", "ftruncate", "fchmod", "utimensat")


def each_fault(command, fault, code=0):
    """Runs the command once for each use of each call, always on the files that are there now."""

    def attempt(*options):
        shutil.rmtree("work", ignore_errors=True)
        run("cp", "-a", "start", "work")
        strace = ("strace", "-f", "-qq", "-o", "../trace", *options)
        return fhash(*command.split(), "-j1", under=strace, code=None, cwd="work")

    os.rename("t", "start")
    if run("strace", "-o", "/dev/null", "true", code=None).code != 0:
        pytest.skip("tracing is not allowed here")
    undisturbed = attempt("-e", "trace=all")
    assert undisturbed.code == code, undisturbed.err
    names = re.findall(r"^\d+ +(\w+)\(", Path("trace").read_text(), re.MULTILINE)
    loader = collections.Counter(names[: names.index("fcntl")])
    for call in CHANGING:
        for use in range(loader[call] + 1, names.count(call) + 1):
            injection = f"inject={call}:{fault}:when={use}"
            yield injection, attempt("-e", f"trace={call}", "-e", injection)


@needs("strace")
@pytest.mark.parametrize("fault", ["signal=KILL", "error=ENOSPC"])
def test_a_repair_that_ends_anywhere_loses_neither_version(fault):
    os.link(write("t/a", GOOD), "t/twin")
    record_with_parity({}, manifest="t/m.json")
    damage("t/a", (5000, 10))
    bad = Path("t/a").read_bytes()
    outcomes = set()
    for what, result in each_fault("repair m.json", fault):
        now = [Path("work", name).read_bytes() for name in ("a", "twin")]
        assert set(now) <= {GOOD, bad}, what
        assert bad in now or bad in contents("work/m.json.fhash/damaged").values(), what
        assert result.code != 0 or now == [GOOD, GOOD], what
        outcomes.add(now.count(GOOD))
        fhash("repair", "work/m.json")
        assert not list(Path("work").glob("*fhash-tmp-repair")), what
        fhash("verify", "work/m.json", "--ignore", "added")
        assert os.path.samefile("work/a", "work/twin"), what
    assert outcomes == {0, 1, 2}


@needs("strace")
@pytest.mark.parametrize("fault", ["signal=KILL", "error=ENOSPC"])
def test_an_update_that_ends_anywhere_keeps_the_parity_of_what_stays(fault):
    record_with_parity({"stays": noise(5000), "goes": noise(9000)}, manifest="t/m.json")
    os.unlink("t/goes")
    write("t/new", noise(7000))
    damage("t/stays", (0, 10))
    for what, _ in each_fault("update m.json", fault, code=1):
        fhash("repair", "work/m.json", code=None)  # the new file may be recorded as unreadable
        assert Path("work/stays").read_bytes() == noise(5000), what
        fhash("update", "work/m.json")
        fhash("verify", "work/m.json")


@pytest.mark.skipif(not SLOW_FS.exists(), reason="slow_fs is not built: it needs libfuse 3.12")
def test_a_real_bad_sector_is_named_and_read_around():
    record_with_parity({"a": GOOD})
    shutil.copytree("t", "copy")
    bad = ("BAD_FILE=/a", f"BAD_AT={2 * SECTOR}", f"BAD_BYTES={SECTOR}")
    with Mount("failing", "env", *bad, SLOW_FS, os.path.abspath("copy")):
        line = fhash("verify", "m.json", "--root", "failing", code=2).text
        assert line.endswith("bytes 8192-12287; repairable from parity\n")
        assert "repaired" in fhash("repair", "m.json", "--root", "failing", "-n").text
        damage("t/a", (100_000, 100_000))
        fhash("repair", "m.json", "--from", "failing")
    assert Path("t/a").read_bytes() == GOOD
