"""Runs that go on after an interruption, and updates that read less."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import FHASH, entries_of, fhash, make_tree, on_terminal, rot, write

FILES = {f"{i:02}": bytes([i]) * 10_000 for i in range(20)}
HUGE = 2_000_000


def bytes_read(result):
    rate_line = re.search(r"([\d.]+) (\w+) read in", result.err)
    number, unit = rate_line.groups() if rate_line else (0, "B")
    return float(number) * {"B": 1, "KiB": 1 << 10, "MiB": 1 << 20}[unit]


def interrupt(how, *arguments):
    """Once the small files are finished, while their output still waits for the big one."""
    time.sleep(0.05)  # a file that is fresher goes into no journal
    journal = Path("t/m.json.fhash/journal")
    with subprocess.Popen([FHASH, *arguments, "--resume", "--bwlimit", "400K", "-j2"]) as process:
        while not journal.exists() or journal.read_text().count("\n") <= len(FILES):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(how)
    assert process.returncode == -how


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("command", ["sum t -o t/m.json", "update t/m.json"])
def test_a_resumed_run_reads_the_rest_and_gives_the_entries_of_one_run(command, how):
    fhash("sum", make_tree("t", {"old": "old"}), "-o", "t/m.json")
    make_tree("t", {"0": b"x" * HUGE, **FILES})
    interrupt(how, *command.split())
    rot("t/03")
    journal = Path("t/m.json.fhash/journal")
    lines = journal.read_bytes().splitlines(keepends=True)
    lines[5] = lines[5][:40] + bytes(20) + lines[5][60:]
    journal.write_bytes(b"".join(lines) + b"torn")
    assert bytes_read(fhash(*command.split(), "--resume")) < HUGE + 60_000
    assert not journal.exists()
    resumed = entries_of("t/m.json")
    fhash("sum", "t", "-o", "t/m.json")
    assert resumed == entries_of("t/m.json")


def test_a_journal_is_neither_mistaken_nor_believed_lightly():
    make_tree("t", FILES)
    write("m.json.fhash/journal", "my diary")
    assert "not an fhash journal" in fhash("sum", "t", "-o", "m.json", "--resume", code=2).err
    write("m.json.fhash/journal", "fhash-journal 1 sha256\n").chmod(0o666)
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", "t", "-o", "m.json", "--resume", "--sign", "k.key", code=2)
    fhash("sum", "t", "--resume", code=2)


def test_trusted_moves_are_not_read_unless_they_have_a_rival():
    make_tree("t/old", FILES)
    for folder in ("x", "y"):
        write(f"t/old/{folder}/twin", folder * 1000)
    fhash("sum", "t", "-o", "m.json")
    os.rename("t/old", "t/new")
    os.rename("t/new/01", "t/new/renamed")
    write("t/added", "a" * 500)
    rot("t/new/02")
    time.sleep(0.05)  # a file that is fresher is read twice
    result = fhash("update", "m.json", "--trust-moves")
    assert 12_400 < bytes_read(result) < 12_600 and "moved      new/ (from old/)" in result.text
    assert fhash("verify", "m.json", "--json", code=1).verdicts == {"new/02": "corrupt"}


def test_updates_progress_has_a_total_and_the_time_left():
    fhash("sum", make_tree("t", {"same": b"s" * (3 << 20)}), "-o", "m.json")
    write("t/new", b"n" * (1 << 20))
    assert re.search(rb"of 1\.0 MiB .* left", on_terminal("update", "m.json", "--bwlimit", "1M"))
