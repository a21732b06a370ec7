"""A summary begins with whether all is well, and ends with a command that can be pasted."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import FHASH, edit, fhash, make_tree, on_terminal, rot, run, write

ODD = "it's {a,b} $HOME\n\udcff"
WORDS = {0: "OK", 1: "DIFFERENCES", 2: "TROUBLE", 3: "UNTRUSTED"}


def next_command(result):
    last = result.err.splitlines()[-1]
    assert last.startswith(" " * 9 + "fhash "), result.err
    return last.strip()


def paste(command, code=0):
    return run("bash", "-c", f'fhash() {{ "$0" "$@"; }}; {command}', FHASH, code=code)


@pytest.fixture(autouse=True)
def archive():
    make_tree("t", {"a": "one", "d/b": "two", ODD: "three"})
    fhash("sum", "t", "-o", "m.json")
    shutil.copytree("t", "backup")


@pytest.mark.parametrize(
    ("command", "code", "headline"),
    [
        ("sum backup", 0, "3 files hashed"),
        ("sum backup gone -o list", 2, "1 error, 3 files recorded in list"),
        ("verify m.json", 1, "1 corrupt, 3 ok in /t"),
        ("verify m.json --only d", 0, "1 file, 1 folder checked in /t (only d)"),
        ("verify m.json --ignore corrupt", 0, "1 corrupt (ignored), 3 ok in /t"),
        ("verify m.json --root backup", 0, "3 files, 1 folder checked in /backup"),
        ("verify m.json --root backup --metrics gone/m", 2, "1 error, 3 files, 1 folder checked"),
        ("update m.json", 1, "1 corrupt, 3 unchanged in /t"),
        ("repair m.json --from backup -n", 0, "1 repairable, 3 ok in /t (dry run)"),
        ("diff t backup", 1, "1 corrupt, 3 ok from t to backup"),
        ("missing t --in backup", 1, "1 missing (3 B), 2 files found"),
        ("copy backup --to new", 0, "3 files copied from backup"),
        ("copy backup --to t", 1, "1 incomplete copy, 3 files in backup"),
        ("dedup t backup", 0, "2 duplicates, 6 files scanned"),
        ("convert m.json -o list", 0, "3 files recorded in list"),
        ("log m.json a", 0, "no changes to a in the history of m.json"),
        ("keygen -o k --no-password", 0, "made the key"),
    ],
)
def test_the_first_word_agrees_with_the_exit_code_and_no_error_follows(command, code, headline):
    rot("t/a")
    said = fhash(*command.split(), code=code).err.replace(str(Path.cwd()), "")
    assert said.split("fhash: ")[-1].startswith(f"{WORDS[code]}: {headline}"), said


def test_the_next_command_repairs_whatever_the_names():
    shutil.copy("m.json", f"-{ODD}.json")
    os.rename("backup", ODD)
    rot(f"{ODD}/a")
    os.unlink(f"{ODD}/d/b")
    check = ("verify", "--root", ODD, "--", f"-{ODD}.json")
    for _ in ("corrupt", "missing"):
        paste(next_command(fhash(*check, code=1)))
    fhash(*check)


def test_a_dry_run_ends_with_the_real_one():
    rot(f"t/{ODD}")
    paste(next_command(fhash("repair", "m.json", "--from", "backup", "--only", ODD, "-n")))
    fhash("verify", "m.json")


def test_update_is_named_for_edits_but_not_beside_damage():
    edit("t/a", "edited")
    assert next_command(fhash("verify", "m.json", code=1)) == "fhash update m.json"
    write("t/d/b", "another size under the old mtime", os.stat("t/d/b").st_mtime)
    for command in "verify", "update":
        undo = next_command(fhash(command, "m.json", code=1))
        assert (
            undo == f"fhash repair m.json --restore modified --only {Path.cwd()}/t/d/b --from COPY"
        )
    paste(undo.replace("COPY", "backup"))
    fhash("verify", "m.json")


def test_a_signed_archive_is_repaired_with_its_key_and_a_system_is_reviewed():
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", "t", "-o", "s.json", "--sign", "k.key")
    fhash("sum", "t", "-o", "h.json", "--sign", "k.key", "--rules", write("rules", "/** all\n"))
    rot("t/a")
    said = fhash("update", "s.json", "--sign", "k.key", code=1)
    assert next_command(said) == "fhash repair s.json --pubkey k.pub --from COPY"
    said = fhash("verify", "h.json", "--pubkey", "k.pub", code=1)
    assert "repair" not in said.err.replace(str(Path.cwd()), "")
    paste(next_command(said), code=1)
    assert '"corrupt"' in Path("review.jsonl").read_text()


def test_the_next_command_rescues_what_is_missing():
    write("t/-new", "new")
    os.mkdir("DIR")
    paste(next_command(fhash("missing", "t", "--in", "backup", code=1)))
    fhash("missing", "t", "--in", "backup", "--in", "DIR")


def test_a_partial_scrub_says_so():
    make_tree("big", {str(n): bytes([n]) * (1 << 20) for n in range(40)})
    fhash("sum", "big", "-o", "big.json")
    said = fhash("verify", "big.json", "--for", "0.01s", "--bwlimit", "4M").err
    assert "(partial scrub)\n" in said and re.search(r"so far covered \d+ of 40 files", said)


def test_a_terminal_gets_prose_that_fits_and_a_command_in_one_line():
    name = "a long name " * 8
    os.rename("m.json", name)
    os.unlink("t/a")
    *prose, command = on_terminal("verify", name, "--color=never", "--no-progress").splitlines()
    assert max(map(len, prose)) <= 80 and f"'{name}' --restore missing".encode() in command


def test_copy_ends_with_whether_to_erase_and_claims_nothing_that_it_could_not_say():
    assert on_terminal("copy", "t", "--to", "A").endswith(b"its copy was read back whole\r\n")
    with open("/dev/full", "wb") as full:
        assert "OK" not in fhash("copy", "t", "--to", "B", stdout=full, code=2).err


def test_log_of_a_path_that_was_never_recorded_is_trouble():
    assert (
        "typo: is neither in m.json nor in its history"
        in fhash("log", "m.json", "typo", code=2).err
    )
    os.unlink("t/a")
    fhash("update", "m.json")
    assert "1 change to a" in fhash("log", "m.json", "a").err


@pytest.mark.parametrize(
    ("command", "phase"),
    [
        ("verify list", ""),
        ("verify big.json --root big.tar", "tar "),
        ("diff big twin", ""),
        ("missing big --in twin", "searching "),
        ("copy big --to new", ""),
        ("dedup big twin --apply hardlink", "applying "),
        ("repair big.json --from twin", "repairing "),
    ],
)
def test_what_takes_long_has_a_bar_with_the_time_left(command, phase):
    shutil.copytree(make_tree("big", {"f": os.urandom(1 << 20)}), "twin")
    fhash("sum", "big", "-o", "big.json")
    fhash("sum", "big", "-o", "list")
    run("tar", "-cf", "big.tar", "-C", "big", "f")
    if command.startswith("repair"):
        rot("big/f")
    rate = "4M" if phase == "repairing " else "1M"  # that reads each byte several times
    shown = on_terminal(*command.split(), "--bwlimit", rate).decode()
    assert re.search(rf"\r{phase}\[[#-]+\] \d+%[^\r]* left", shown), shown
