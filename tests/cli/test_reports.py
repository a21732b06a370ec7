"""A report says what was done and what it means, to scripts and to people."""

import contextlib
import json
import os
import pty
import re
import socket
import subprocess
from datetime import datetime, timezone
from pathlib import Path

import pytest

from checking_support import verdicts
from harness import FHASH, as_root, edit, fhash, make_tree, rot, unprivileged, write

FILES = {"a": "alpha", "d/b": "bravo", "d/c": "charlie", "d/e/f": "foxtrot", "z": "zulu"}
RESULTS = ["ok", "differences", "trouble", "untrusted"]


@pytest.fixture(autouse=True)
def recorded_tree(in_a_folder_of_its_own):
    fhash("sum", make_tree("t", FILES), "-o", "m.json")


def last_object(command, code):
    return fhash(*command.split(), "--json", code=code).json_lines[-1]


@pytest.mark.parametrize(
    "command", ["verify m.json", "verify m.json --state state", "diff m.json t", "update m.json"]
)
def test_result_follows_the_exit_code(command):
    last = last_object(command, 0)
    assert last["result"] == "ok" and "error" not in last
    rot("t/a")
    os.rename("t/a", "t/moved")
    assert last_object(command, 1)["result"] == "differences"
    write("t/z", "edited").chmod(0)
    assert unprivileged(*command.split(), "--json", code=2).json_lines[-1]["result"] == "trouble"


@pytest.mark.parametrize(
    "command, code",
    [
        ("verify absent.json", 2),
        ("verify t/a", 2),
        ("verify cut.json", 2),
        ("verify m.json --root absent", 2),
        ("verify m.json --state t/a", 2),
        ("verify m.json --pubkey absent.pub", 3),
        ("verify absent.json m.json", 2),
        ("verify m.json --pubkey k.pub", 3),
        ("verify m.json --min-generation 2", 3),
        ("diff m.json absent.json", 2),
        ("update absent.json", 2),
        ("update m.json --min-generation 2", 3),
    ],
)
def test_a_run_that_is_refused_or_cannot_start_says_so_in_json(command, code):
    fhash("keygen", "-o", "k", "--no-password")
    write("cut.json", Path("m.json").read_bytes()[:-40])
    last = last_object(command, code)
    assert last["result"] == RESULTS[code] and last["error"]


@pytest.mark.parametrize("command", ["verify", "update"])
def test_run_says_what_was_checked_where_and_when(command):
    def now():
        return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S")

    edit("t/a", "edited")
    fhash("update", "m.json")
    before = now()
    about = last_object(f"{command} m.json", 0)["run"]
    assert before <= about["start"][:19] <= about["end"][:19] <= now()
    assert os.path.samefile(about["manifest"], "m.json") and about["root"] == os.path.abspath("t")
    assert about["generation"] in (2, json.loads(Path("m.json").read_text())["generation"])
    assert about["host"] == socket.gethostname()
    assert about["version"] in fhash("--version").text.split()


@pytest.mark.parametrize("command", ["verify m.json", "verify m.json --state s", "diff m.json t"])
def test_content_only_counts_another_mode_as_ok(command):
    for path in ("t", "t/a", "t/d"):
        os.chmod(path, 0o700)
    check = (*command.split(), "--content-only")
    result = fhash(*check, "--json", "-v")
    assert result.verdicts["a"] == "ok" and result.json_lines[-1]["summary"]["metadata"] == 0
    rot("t/a")
    os.remove("t/z")
    assert verdicts(*check, code=1) == {"a": "corrupt", "z": "missing"}


@as_root
def test_content_only_counts_another_owner_as_ok():
    os.chown("t/a", 12345, 12345)
    assert verdicts("verify", "m.json", code=1) == {"a": "metadata"}
    assert verdicts("verify", "m.json", "--content-only", code=0) == {}


def test_sum_records_content_only():
    fhash("sum", "t", "--content-only", "-o", "content.json")
    os.chmod("t/a", 0o700)
    fhash("verify", "content.json")
    write("t/z", "edited")
    assert verdicts("update", "content.json", code=0) == {"z": "modified"}
    os.chmod("t/z", 0o700)
    fhash("verify", "content.json")


def test_update_does_not_call_ok_what_it_did_not_read():
    write("t/z", "edited")
    summary = fhash("update", "m.json").err
    assert "Not read, as size and times are unchanged: 4 files" in summary, summary
    assert not re.search(r"\b[46] (files )?ok\b", summary), summary


@pytest.mark.parametrize("command", ["verify m.json", "diff m.json m.json", "sum t -o new.json"])
def test_a_summary_counts_files_apart_from_folders(command):
    summary = fhash(*command.split()).err.replace(os.getcwd(), "")
    assert re.findall(r"(\d+) files", summary) == ["5"], summary


def test_a_modified_line_does_not_read_like_a_mere_chmod():
    write("t/a", "edited").chmod(0o700)
    (line,) = fhash("verify", "m.json", code=1).text.splitlines()
    assert line.startswith("modified") and ("mode" not in line or "content" in line)


def test_corrupt_names_the_next_step_once():
    rot("t/a")
    rot("t/z")
    assert fhash("verify", "m.json", code=1).err.count("--accept") == 1


def lines_on_a_terminal(arguments, columns):
    leader, follower = pty.openpty()
    run_on = {"stdin": follower, "stdout": follower, "stderr": follower}
    subprocess.run(["stty", "cols", str(columns), "rows", "24"], check=True, **run_on)
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": ""}
    seen = b""
    with subprocess.Popen([FHASH, *arguments], env=environment, **run_on):
        os.close(follower)
        with contextlib.suppress(OSError):  # how a terminal says that the other side has closed
            while piece := os.read(leader, 65536):
                seen += piece
    os.close(leader)
    return re.split(r"[\r\n]+", re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", seen.decode()).strip())


@pytest.mark.parametrize(
    "command",
    [
        "verify m.json",
        "verify m.json --state state",
        "verify m.json --root empty",
        "update m.json",
        "update m.json --max-delete 0",
        "diff m.json t",
        "sum t -o m.json",
        "sum t -o new.json --exclude t/d",
        "convert m.json -o SUMS",
        "dedup t",
    ],
)
def test_no_word_is_cut_at_80_columns(command):
    os.mkdir("empty")
    rot("t/a")
    os.rename("t/a", "t/rotten")
    write("t/d/b", "edited").chmod(0o700)
    os.chmod("t/d/c", 0o700)
    os.remove("t/z")
    write("t/new", "edited")
    lines = lines_on_a_terminal(command.split(), 80)
    assert any(lines)
    for line in lines:
        if line.startswith(" " * 9 + "fhash "):  # a command stays one line, to be pasted
            continue
        for word in re.finditer(r"\S+", line):
            fits = word.start() // 80 == (word.end() - 1) // 80
            assert fits or len(word.group()) > 72, line  # a long path has to be cut somewhere
