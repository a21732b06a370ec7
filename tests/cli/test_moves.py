"""Which recorded file is which file now: moves that happened, and names spelled another way."""

import os
import shutil

import pytest

from checking_support import sha256, verdicts
from harness import LONG_AGO, fhash, make_tree, rot, write

TEN = {f"old/{i}": f"content {i}" for i in range(10)}
COMMANDS = {
    "verify": ("verify", "m.json"),
    "scrub": ("verify", "m.json", "--state", "state"),
    "diff": ("diff", "m.json", "now.json"),
    "update": ("update", "m.json", "-n"),
}
in_every_command = pytest.mark.parametrize("command", COMMANDS)


def record(files):
    fhash("sum", make_tree("t", {"stays": "stays", **files}), "-o", "m.json")


def findings(command):
    """Each path's status, and where it came from."""
    fhash("sum", "t", "-o", "now.json")
    lines = fhash(*COMMANDS[command], "--json", code=None).json_lines[:-1]
    return {line["path"]: (line["status"], line.get("from")) for line in lines}


@in_every_command
@pytest.mark.parametrize("destination", ["a-before", "z-after", "old/renamed"])
def test_a_file_that_moved_and_rotted_is_corrupt(command, destination):
    record(TEN)
    rot("t/old/3")
    os.rename("t/old/3", f"t/{destination}")
    assert findings(command) == {destination: ("corrupt", "old/3")}


@in_every_command
def test_one_file_of_ten_does_not_make_a_moved_folder(command):
    record(TEN)
    os.renames("t/old/3", "t/new/3")
    shutil.rmtree("t/old")
    gone = dict.fromkeys({"old", *TEN} - {"old/3"}, ("missing", None))
    assert findings(command) == {**gone, "new": ("added", None), "new/3": ("moved", "old/3")}


@in_every_command
def test_nine_files_of_ten_do(command):
    record(TEN)
    os.rename("t/old", "t/new")
    os.remove("t/new/3")
    found = findings(command)
    assert (found["new"], found["old/3"]) == (("moved", "old"), ("missing", None))


@in_every_command
def test_unrelated_empty_files_are_no_move(command):
    record({"lock": ""})
    os.remove("t/lock")
    write("t/new.log", "", LONG_AGO + 500)
    assert findings(command) == {"lock": ("missing", None), "new.log": ("added", None)}


@in_every_command
def test_an_empty_file_that_was_renamed_is_a_move(command):
    record({"lock": ""})
    os.rename("t/lock", "t/renamed")
    assert findings(command) == {"renamed": ("moved", "lock")}


SPELLINGS = {
    "backslash": ("d\\e\\f", "d/e/f"),
    "NFD": ("d/cafe\u0301", "d/caf\u00e9"),
    "NFC": ("d/caf\u00e9", "d/cafe\u0301"),
    "NFD folder": ("cafe\u0301/f", "caf\u00e9/f"),
    "both": ("d\\cafe\u0301", "d/caf\u00e9"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_diff_reads_a_lists_names_as_verify_does(spelling):
    listed, real = SPELLINGS[spelling]
    write("SUMS", f"{sha256('content')}  {listed}\n")
    for content, expected in (("content", []), ("changed", ["modified"])):
        write(f"t/{real}", content)
        fhash("sum", "t", "-o", f"{content}.json")
        for command in (("verify", "SUMS", "--root", "t"), ("diff", "SUMS", f"{content}.json")):
            assert list(verdicts(*command, code=len(expected)).values()) == expected


@pytest.mark.parametrize("command", ["verify", "diff"])
@pytest.mark.parametrize("spelling", ["NFD", "NFC", "NFD folder"])
def test_a_manifest_finds_a_name_in_the_other_normal_form(spelling, command):
    recorded, real = SPELLINGS[spelling]
    record({recorded: "content"})
    os.renames(f"t/{recorded}", f"t/{real}")
    assert findings(command) == {}
    write(f"t/{real}", "edited since", LONG_AGO + 500)
    assert [status for status, _ in findings(command).values()] == ["modified"]


@pytest.mark.parametrize("spelling", ["backslash", "NFD"])
def test_a_manifest_converted_from_such_a_list_verifies_as_the_list_does(spelling):
    listed, real = SPELLINGS[spelling]
    write("SUMS", f"{sha256('content')}  {listed}\n")
    write(f"t/{real}", "content")
    fhash("convert", "SUMS", "--root", "t", "-o", "m.json")
    fhash("verify", "m.json")
    rot(f"t/{real}")
    assert list(verdicts("verify", "m.json", code=1).values()) == ["modified"]


def test_two_files_whose_names_differ_only_in_normal_form_stay_apart():
    composed, decomposed = "caf\u00e9", "cafe\u0301"
    record({composed: "same", decomposed: "same"})
    os.remove(f"t/{decomposed}")
    assert findings("verify") == findings("diff") == {decomposed: ("missing", None)}
