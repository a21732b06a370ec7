"""Trees that change while they are read: no crash, no hang, no way out, no invented digest."""

import contextlib
import hashlib
import os
import random
import subprocess
import threading
import time
from pathlib import Path

import pytest

from harness import FHASH, fhash, make_tree, write

ROUNDS = 300 if os.environ.get("FHASH_THOROUGH") else 15


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@contextlib.contextmanager
def meanwhile(change):
    noise, done = random.Random(4), threading.Event()

    def keep_changing():
        while not done.is_set():
            change(noise)

    thread = threading.Thread(target=keep_changing)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def digests(result):
    assert result.code in (0, 2), result.err
    return {line[66:]: line[:64] for line in result.text.splitlines()}


def test_a_mapped_file_that_is_emptied_harms_no_other():
    make_tree("t", {"shrinking": b"s" * 8_000_000, "steady": b"t" * 8_000_000})
    time.sleep(0.05)
    # The limit holds the worker between mapping a window and hashing it.
    command = [FHASH, "sum", "t", "-j1", "--io", "mmap", "--bwlimit", "16M"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while "shrinking" not in Path(f"/proc/{process.pid}/maps").read_text():
            assert process.poll() is None
        os.truncate("t/shrinking", 0)
        lines = process.stdout.read().split()
    assert process.returncode == 0
    assert lines == [sha256(b""), "t/shrinking", sha256(b"t" * 8_000_000), "t/steady"]


@pytest.mark.parametrize("io", ["mmap", "read"])
def test_a_digest_is_of_content_that_the_file_really_had(io):
    # Each change is atomic: one byte at the start, then one at the end, then back in that order.
    # Only a pass that mixes two versions can see the last set without the first.
    middle = bytes(3_000_000)
    real = {
        sha256(first + middle + last) for first, last in [(b"0", b"0"), (b"1", b"0"), (b"1", b"1")]
    }
    make_tree("t", {"busy": b"0" + middle + b"0", "steady": "steady"})
    file = os.open("t/busy", os.O_WRONLY)

    def change(noise):
        for byte, offset in [
            (b"1", 0),
            (b"1", len(middle) + 1),
            (b"0", len(middle) + 1),
            (b"0", 0),
        ]:
            os.pwrite(file, byte, offset)
            time.sleep(noise.choice([0, 0.001, 0.004]))
        time.sleep(noise.choice([0, 0, 0.15]))  # now and then long enough to be read

    hashed = []
    with meanwhile(change):
        deadline = time.monotonic() + 60
        while len(hashed) < ROUNDS and time.monotonic() < deadline:
            result = fhash("sum", "t", "--io", io, code=None)
            found = digests(result)
            assert found["t/steady"] == sha256(b"steady")
            if result.code == 0:
                hashed.append(found["t/busy"])
            else:
                assert "kept changing" in result.err
    assert len(hashed) == ROUNDS and set(hashed) <= real
    os.close(file)


def test_swapping_in_links_and_fifos_leads_nowhere():
    names = [f"{folder}/{file}" for folder in "abc" for file in range(30)]
    make_tree("t", dict.fromkeys(names, "inside"))
    make_tree("outside", {str(file): "outside" for file in range(30)})
    fhash("sum", "t", "-o", "m.json")
    write("aside/keep", "")

    def change(noise):
        name = noise.choice([noise.choice(names), noise.choice("abc")])
        os.rename(f"t/{name}", "aside/moved")
        if noise.random() < 0.3:
            os.mkfifo(f"t/{name}")
        else:
            os.symlink(Path("outside/0" if "/" in name else "outside").resolve(), f"t/{name}")
        time.sleep(0.0002)
        os.remove(f"t/{name}")
        os.rename("aside/moved", f"t/{name}")

    seen = set()
    with meanwhile(change):
        for _ in range(ROUNDS):
            seen.update(digests(fhash("sum", "t", code=None, timeout=30)).values())
            groups = fhash("dedup", "t", "--json", code=None, timeout=30).json["groups"]
            seen.update(group["digest"] for group in groups)
            verified = fhash("verify", "m.json", "--json", code=None, timeout=30)
            assert verified.code in (0, 1, 2)
            # A file that was read outside would differ in its content, not in its type.
            for verdict in verified.json_lines[:-1]:
                if verdict["status"] in ("modified", "corrupt"):
                    assert verdict["changes"][0]["what"] == "type"
    assert seen == {sha256(b"inside")}
