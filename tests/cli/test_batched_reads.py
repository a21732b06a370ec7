"""Small files that are read in batches, by io_uring, get the same checks as all others."""

import os
import subprocess
import time
from pathlib import Path

import pytest

from harness import FHASH, fhash, make_tree, needs, run, unsanitized, write

pytestmark = [unsanitized, needs("strace")]

FILES = {f"{i:03}": str(i) * (i % 90) for i in range(400)}
ODD = {"350 big": "b" * 100_000, "351 whole buffer": "w" * 65_536, "352 linked": "twin"}


def strace(*options):
    return ("strace", "-f", "-qq", "-o", "trace", *options)


@pytest.fixture(scope="module")
def aged_trees(tmp_path_factory):
    """Only an old ctime lets a batch vouch for a file, and ageing takes time."""
    folder = tmp_path_factory.mktemp("aged")
    trees = [make_tree(folder / str(i), {**FILES, **ODD}) for i in range(5)]
    for tree in trees:
        os.link(tree / "352 linked", tree / "353 linked")
    time.sleep(3.2)
    return trees


@pytest.fixture
def tree(aged_trees):
    """Of its own for each test."""
    tree = aged_trees.pop()
    traced = fhash("sum", tree, "-j1", under=strace("-e", "trace=io_uring_enter"), code=None)
    if traced.code != 0 or "io_uring_enter" not in Path("trace").read_text():
        pytest.skip("io_uring or tracing is not allowed here")
    return tree


def sha256sum(tree):
    return run("sha256sum", *sorted(tree.iterdir())).out


def test_batches_give_what_sha256sum_does_with_fewer_calls(tree):
    assert fhash("sum", tree, "-j1", under=strace("-e", "trace=openat")).out == sha256sum(tree)
    assert len(Path("trace").read_text().splitlines()) < 300
    assert fhash("sum", tree, "-o", "m.json", "-j1") and fhash("verify", "m.json", "-j1")
    fhash("sum", tree, "-j1", "--io", "read", under=strace("-e", "trace=io_uring_setup"))
    assert not Path("trace").read_text()


def test_the_plain_path_takes_over_silently_from_any_failed_call(tree):
    faults = {
        "io_uring_setup": ("ENOSYS", "EPERM", "ENOMEM"),
        "io_uring_register": ("EINVAL", "EINTR"),
        "io_uring_enter": ("EINTR", "EAGAIN", "EPERM"),
    }
    cases = [(call, e, when) for call in faults for e in faults[call] for when in ("1+", "2", "3")]
    for call, error, when in [*cases, ("newfstatat", "EIO", "50+7")]:
        injecting = strace("-e", f"trace={call}", "-e", f"inject={call}:error={error}:when={when}")
        result = fhash("sum", tree, "-j1", "-q", under=injecting)
        assert (result.out, result.err) == (sha256sum(tree), ""), (call, error, when)


def sum_while(tree, moment, meddle):
    """Holds the first batch up at its `moment`, which is enter or exit."""
    Path("trace").unlink()
    delay = f"inject=io_uring_enter:delay_{moment}=700000:when=1"
    command = [*strace("-e", "trace=io_uring_setup,io_uring_enter", "-e", delay), FHASH]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "sum", tree, "-j1"], **pipes) as process:
        while process.poll() is None and not (
            Path("trace").exists() and "io_uring_setup" in Path("trace").read_text()
        ):
            time.sleep(0.01)
        time.sleep(0.2)
        meddle()
        out, err = process.communicate(timeout=30)
    return process.returncode, out, err.decode()


IN_THE_FIRST_BATCH = [name for name in FILES if "206" <= name < "212"]


def test_a_file_that_is_overwritten_after_its_batch_is_read_again(tree):
    def overwrite():
        for name in IN_THE_FIRST_BATCH:
            write(tree / name, "x" * len(FILES[name]))

    assert sum_while(tree, "exit", overwrite)[:2] == (0, sha256sum(tree))


def test_a_batch_takes_no_byte_from_a_fifo(tree):
    fifo = tree / IN_THE_FIRST_BATCH[0]
    ends = []

    def replace():
        fifo.unlink()
        os.mkfifo(fifo)
        ends.append(os.open(fifo, os.O_RDWR | os.O_NONBLOCK))
        os.write(ends[0], b"for another reader")

    code, _, err = sum_while(tree, "enter", replace)
    assert os.read(ends[0], 100) == b"for another reader"
    os.close(ends[0])
    assert code == 2 and "is not a regular file" in err


def test_a_batch_follows_no_link(tree):
    link = tree / IN_THE_FIRST_BATCH[0]

    def replace():
        link.unlink()
        link.symlink_to(tree / "001")

    code, out, err = sum_while(tree, "enter", replace)
    assert code == 2 and str(link) in err and bytes(link) not in out
