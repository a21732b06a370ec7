"""Among other programs: second runs, signals, leases, locks, and what others put in our files."""

import contextlib
import fcntl
import json
import os
import re
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest

import mounting
from checking_support import Paused, digests_of, sha256, strace, wait_until
from harness import FHASH, edit, entries_of, fhash, make_tree, needs, run, write

UPDATE = ("update", "m.json")
SCRUB = ("verify", "m.json", "--state", "state")
READS = "read,pread64,preadv2,mmap"


@pytest.fixture(autouse=True)
def recorded_tree(in_a_folder_of_its_own):
    fhash("sum", make_tree("t", {"a": "alpha", "d/b": "bravo", "z": "zulu"}), "-o", "m.json")


@pytest.mark.parametrize("output", ["new.json", "SUMS"])
@pytest.mark.parametrize("second", [("sum", "u"), ("convert", "m.json")], ids=["sum", "convert"])
def test_a_second_run_onto_a_new_output_is_refused(output, second):
    make_tree("u", {"other": "other"})
    with Paused("sum", "t", "-o", output, after=READS, on=Path("t/a").absolute()) as first:
        assert "locked" in fhash(*second, "-o", output, code=2).err
    assert first.result.code == 0 and sha256("alpha") in Path(output).read_text()
    os.remove(output)
    fhash(*second, "-o", output)


def test_a_killed_run_does_not_lock_a_new_output_for_ever():
    kill = strace("-P", Path("t/a").absolute(), "-e", f"inject={READS}:signal=KILL")
    fhash("sum", "t", "-o", "new.json", under=kill, code=-signal.SIGKILL)
    fhash("sum", "t", "-o", "new.json")
    assert entries_of("new.json") == entries_of("m.json")


@pytest.fixture
def signed():
    fhash("keygen", "-o", "k", "--no-password")
    fhash("convert", "m.json", "-o", "m.json", "--sign", "k.key")


@pytest.mark.usefixtures("signed")
@pytest.mark.parametrize("opened", ["m.json", "m.json.minisig"])
def test_a_signed_update_in_the_middle_of_verify_is_no_tampering(opened):
    os.utime("t/a", (5, 5))
    with Paused("verify", "m.json", "--pubkey", "k.pub", after="openat", on=opened) as held:
        fhash(*UPDATE, "--sign", "k.key")
    assert held.result.code == 0, held.result.err


@pytest.mark.usefixtures("signed")
def test_verify_in_the_middle_of_a_signed_update_finds_no_tampering():
    os.utime("t/a", (5, 5))
    with Paused(*UPDATE, "--sign", "k.key", after="fsync", on=Path.cwd()) as held:
        fhash("verify", "m.json", "--pubkey", "k.pub")
    assert held.result.code == 0


def assert_ends_on_sigterm(process):
    def asleep():
        with contextlib.suppress(OSError):
            tasks = Path(f"/proc/{process.pid}/task").glob("*/stat")
            return all(task.read_text().rpartition(") ")[2][0] == "S" for task in tasks)

    try:
        for _ in range(5):
            wait_until(asleep, "it is blocked")
            time.sleep(0.02)
        process.terminate()
        # A second is promised; the rest is for a busy machine.
        assert process.wait(timeout=3) == -signal.SIGTERM
    finally:
        process.kill()


@pytest.mark.parametrize("command", [SCRUB, UPDATE, ("sum", "t")], ids=["scrub", "update", "sum"])
def test_sigterm_ends_a_run_whose_reader_has_stalled(command):
    make_tree("t", {f"{i:0200}": "" for i in range(600)})
    with subprocess.Popen([FHASH, *command], stdout=subprocess.PIPE, pipesize=4096) as process:
        select.select([process.stdout], [], [], 30)
        assert_ends_on_sigterm(process)
    assert not list(Path().glob("*fhash-tmp*"))


@pytest.mark.parametrize(
    "command",
    [("sum", "view", "-o", "new.json"), (*UPDATE, "--root", "view"), (*SCRUB, "--root", "view")],
    ids=["sum", "update", "scrub"],
)
def test_sigterm_ends_a_run_whose_mount_has_stalled(command):
    with mounting.served("t", "view") as server:
        server.send_signal(signal.SIGSTOP)
        os.waitpid(server.pid, os.WUNTRACED)
        assert_ends_on_sigterm(subprocess.Popen([FHASH, *command]))
    assert not list(Path().glob("*fhash-tmp*"))


@contextlib.contextmanager
def leased(path):
    """As a file server holds one: it lets go when the kernel asks."""
    asked = []

    def let_go(*_):
        asked.append(True)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)

    with open(path, "r+b") as file:
        previous = signal.signal(signal.SIGIO, let_go)
        try:
            try:
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            except OSError as error:
                pytest.skip(f"no leases here: {error.strerror}")
            yield
        finally:
            signal.signal(signal.SIGIO, previous)
    assert asked, "the file was never opened"


@pytest.mark.parametrize(
    "command",
    [
        "fhash sum t",
        "fhash sum t/a",
        "fhash verify m.json",
        "fhash verify SUMS",
        "fhash verify m.json --state state",
        "fhash update m.json",
        "fhash dedup t",
        "sha256sum t/a",
        "sha256sum -c SUMS",
    ],
)
def test_a_file_under_a_lease_is_read_once_the_lease_is_broken(command):
    program, *arguments = command.split()
    os.symlink(FHASH, program)
    write("t/twin", "alpha")
    fhash(*UPDATE)
    fhash("sum", "t", "-o", "SUMS")
    os.utime("t/a", (5, 5))
    with leased("t/a"):
        result = run(f"./{program}", *arguments)
    assert result.out == run(f"./{program}", *arguments).out


def uses_past_a_lock(trace):
    """The calls that SMB would refuse: on a locked file, through another opening of it."""
    openings, locks, refused = {}, {}, []
    calls = re.findall(r"^\d+ +(\w+)\((.*)\) += (\w+)", trace, re.MULTILINE)
    for number, (call, arguments, result) in enumerate(calls):
        if call.startswith("openat"):
            openings[result] = number
        elif used := re.search(r"(\d+)<(/[^>]*)>", arguments):
            descriptor, path = used.groups()
            opening = openings.get(descriptor)
            if call.startswith("dup") or "F_DUPFD" in arguments:
                openings[result] = opening
            elif call == "close":
                openings.pop(descriptor, None)
            elif call == "flock":
                locks[path] = opening if "LOCK_EX" in arguments else -1
            elif call != "fcntl" and locks.get(path, -1) in set(openings.values()) - {opening}:
                refused.append(f"{call} {path}")
    assert locks, "nothing was locked"
    return refused


@pytest.mark.parametrize(
    "command",
    [UPDATE, SCRUB, ("sum", "t", "-o", "m.json"), ("convert", "m.json", "-o", "m.json")],
    ids=["update", "scrub", "sum", "convert"],
)
def test_a_locked_file_is_read_only_through_the_locking_descriptor(command):
    edit("t/a", "edited")
    fhash(*UPDATE)
    fhash(*SCRUB)
    edit("t/z", "edited")
    calls = f"openat,openat2,close,dup,dup2,dup3,fcntl,flock,write,pwrite64,{READS}"
    traced = strace("-y", "-z", "-s0", "-e", f"trace={calls}")
    fhash(*command, under=traced, code=int(command == SCRUB))
    assert uses_past_a_lock(Path("trace").read_text()) == []


@pytest.mark.parametrize(
    "fault",
    [
        "flock:error=ENOLCK",
        "flock:error=EOPNOTSUPP",
        "flock:error=ENOSYS",
        "fchmod:error=EPERM",
        "fchmod:error=EOPNOTSUPP",
        "fchmod:error=ENOSYS",
    ],
)
def test_update_and_scrub_work_where_a_mount_lacks_a_call(fault):
    lacking = strace("-e", f"inject={fault}")
    for content in ("edited", "edited again"):
        edit("t/a", content)
        fhash(*UPDATE, under=lacking)
        assert digests_of("m.json")["a"] == sha256(content)
        fhash(*SCRUB, under=lacking)
    assert "last_full_pass" in json.loads(Path("state").read_text())


@needs("setfacl", "getfacl")
@pytest.mark.parametrize(
    "command, output",
    [
        (UPDATE, "m.json"),
        (SCRUB, "state"),
        (("sum", "t", "-o", "m.json"), "m.json"),
        (("convert", "m.json", "-o", "SUMS"), "SUMS"),
    ],
    ids=["update", "scrub", "sum", "convert"],
)
def test_a_replaced_output_keeps_its_acl(command, output):
    fhash(*command)
    if run("setfacl", "-m", "u:12345:rw,g::-,o::-", output, code=None).code != 0:
        pytest.skip("no ACLs on this file system")
    before = run("getfacl", "-n", output).text
    os.utime("t/a", (5, 5))
    fhash(*command)
    assert run("getfacl", "-n", output).text == before


def test_update_keeps_the_keys_that_it_does_not_know():
    notes = {"by": "an archivist", "shelf": [1, 2.5, None, {"é": True}]}
    manifest = json.loads(Path("m.json").read_text())
    manifest["scope"]["x-scope"] = manifest["x-before"] = notes
    for entry in manifest["entries"]:
        entry["x-note"] = entry["path"]
    write("m.json", json.dumps({"x-first": 1, **manifest}))
    edit("t/a", "edited")
    os.rename("t/d/b", "t/d/moved")
    for _ in range(2):
        fhash(*UPDATE)
        after = json.loads(Path("m.json").read_text())
        assert after.get("x-first") == 1
        assert after.get("x-before") == after["scope"].get("x-scope") == notes
        kept = {entry["path"]: entry.get("x-note") for entry in after["entries"]}
        assert kept == {"a": "a", "d": "d", "d/moved": "d/b", "z": "z"}
    fhash("verify", "m.json")
