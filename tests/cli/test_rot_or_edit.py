"""Rot is told from an edit, and its good digest outlives whatever happens to the file next."""

import os
import shutil
from pathlib import Path

import pytest

from checking_support import (
    SECOND,
    digests_of,
    files_below,
    history_of,
    set_mtime,
    sha256,
    verdicts,
)
from harness import LONG_AGO, edit, entries_of, fhash, make_tree, needs, rot, run, write

FILES = {f"{folder}/{i}": f"file {i} of {folder}\n" * 1000 for folder in "de" for i in range(10)}
GOOD = {path: sha256(content) for path, content in FILES.items()}
STEPS = {"100ns": 100, "1us": 1000, "10ms": SECOND // 100, "1s": SECOND, "2s": 2 * SECOND}
SCRUB = ("verify", "m.json", "--state", "state")


@pytest.fixture(autouse=True)
def recorded_tree(in_a_folder_of_its_own):
    for index, path in enumerate(files_below(make_tree("t", FILES))):
        # Odd and even seconds, with a fraction that every rounding changes.
        set_mtime(path, (LONG_AGO + 11 * index) * SECOND + 123_456_789)
    fhash("sum", "t", "-o", "m.json")


def round_mtimes(step, up):
    for path in files_below("t"):
        set_mtime(path, (path.stat().st_mtime_ns // step + up) * step)


def mark_corrupt():
    """update does not look for rot, but reads a file that moved."""
    rot("t/d/0")
    os.rename("t/d/0", "t/d/bad")
    assert verdicts("update", "m.json", code=1) == {"d/bad": "corrupt"}


def copy_without_mtimes():
    os.rename("t", "original")
    run("cp", "-r", "original", "t")


def test_diff_reports_what_update_marked():
    shutil.copy("m.json", "old.json")
    mark_corrupt()
    assert verdicts("diff", "old.json", "m.json", code=1) == {"d/bad": "corrupt"}
    assert verdicts("diff", "m.json", "m.json", code=1) == {"d/bad": "corrupt"}


@pytest.mark.parametrize("command", [("verify", "m.json"), SCRUB, ("diff", "m.json", "new.json")])
def test_a_touch_does_not_turn_marked_rot_into_an_edit(command):
    mark_corrupt()
    os.utime("t/d/bad", (5, 5))
    fhash("sum", "t", "-o", "new.json")
    assert verdicts(*command, "--ignore", "modified", code=1) == {"d/bad": "corrupt"}


@pytest.mark.parametrize("up", [False, True], ids=["down", "up"])
@pytest.mark.parametrize("step", STEPS)
def test_rot_under_a_rounded_mtime_is_corrupt(step, up):
    round_mtimes(STEPS[step], up)
    rotten = {"d/0": "corrupt", "d/1": "corrupt"}
    for path in rotten:
        rot(f"t/{path}")
    fhash("sum", "t", "-o", "copy.json")
    assert verdicts("verify", "m.json", code=1) == rotten
    assert verdicts("diff", "m.json", "copy.json", code=1) == rotten
    assert verdicts("update", "m.json", code=None) in ({}, rotten)
    assert digests_of("m.json") == GOOD
    assert verdicts("verify", "m.json", code=1) == rotten


@pytest.mark.parametrize("step", ["100ns", "2s"])
def test_rot_is_corrupt_when_the_record_is_of_the_rounded_copy(step):
    shutil.copytree("t", "original")
    round_mtimes(STEPS[step], up=True)
    fhash("sum", "t", "-o", "copy.json")
    rot("original/d/0")
    assert verdicts("verify", "copy.json", "--root", "original", code=1) == {"d/0": "corrupt"}


def test_rot_that_moved_under_a_rounded_mtime_keeps_its_digest():
    round_mtimes(SECOND, up=False)
    rot("t/d/0")
    os.rename("t/d/0", "t/0")
    assert verdicts("update", "m.json", code=1) == {"0": "corrupt"}
    assert digests_of("m.json")["0"] == GOOD["d/0"]


def test_rot_that_lost_both_its_name_and_its_exact_mtime_leaves_its_digest_on_record():
    round_mtimes(SECOND, up=False)
    rot("t/d/0")
    os.rename("t/d/0", "t/d/renamed")
    fhash("update", "m.json", code=None)
    assert GOOD["d/0"] in Path("m.json").read_text() + fhash("log", "m.json").text


@needs("tar")
def test_rot_in_a_copy_made_by_tar_keeps_its_digest():
    os.mkdir("copy")
    run("tar", "-C", "copy", "-xp", stdin=run("tar", "-C", "t", "--format=gnu", "-c", ".").out)
    rot("copy/e/3")
    fhash("update", "m.json", "--root", "copy", code=None)
    assert digests_of("m.json") == GOOD
    assert verdicts("verify", "m.json", "--root", "copy", code=1) == {"e/3": "corrupt"}


@pytest.mark.parametrize("later", [1000, SECOND // 2, SECOND, 3 * SECOND - 123_456_789])
def test_an_edit_soon_after_the_recorded_mtime_is_no_rounding(later):
    rot("t/d/0")
    set_mtime("t/d/0", os.stat("t/d/0").st_mtime_ns + later)
    assert verdicts("update", "m.json", code=0) == {"d/0": "modified"}
    fhash("verify", "m.json")


def test_same_size_changes_are_held_back_after_a_copy_that_lost_all_mtimes():
    copy_without_mtimes()
    rot("t/d/0")
    write("t/e/0", "of another size", mtime=None)
    planned = verdicts("update", "m.json", "-n", code=1)
    assert planned.keys() == {"d/0", "e/0"}
    result = fhash("update", "m.json", "--json", code=1)
    assert result.verdicts == planned and "--accept" in result.err
    assert digests_of("m.json") == {**GOOD, "e/0": sha256("of another size")}
    assert verdicts("update", "m.json", code=1) == {"d/0": "modified"}
    fhash("update", "m.json", "--accept", "d")
    fhash("verify", "m.json")


def test_a_healthy_copy_that_lost_all_mtimes_is_no_alarm():
    copy_without_mtimes()
    assert verdicts("update", "m.json", code=0) == {}


def test_same_size_edits_of_every_file_are_not_taken_for_a_copy():
    for path, content in FILES.items():
        write(f"t/{path}", content.upper(), LONG_AGO + 9999)
    assert verdicts("update", "m.json", code=0) == dict.fromkeys(FILES, "modified")


def resize(path, size):
    mtime = os.stat(path).st_mtime_ns
    os.truncate(path, size)
    set_mtime(path, mtime)


@pytest.mark.parametrize("size", [0, 4096, 8192])
def test_a_file_cut_as_by_a_crash_is_corrupt(size):
    resize("t/d/0", size)
    fhash("sum", "t", "-o", "new.json")
    for command in (("verify", "m.json"), ("diff", "m.json", "new.json"), ("update", "m.json")):
        assert verdicts(*command, code=1) == {"d/0": "corrupt"}
    assert verdicts("update", "m.json", code=1) == {"d/0": "corrupt"}
    assert digests_of("m.json") == GOOD
    write("t/d/0", FILES["d/0"])
    fhash("update", "m.json")
    fhash("verify", "m.json")


@pytest.mark.parametrize("size", [1, 4095, 4097, 12_001, 16_384])
def test_another_size_under_the_old_mtime_is_held(size):
    resize("t/d/0", size)
    assert verdicts("verify", "m.json", code=1) == {"d/0": "modified"}
    os.utime("t/d/0")
    (line, _) = fhash("update", "m.json", "--json", code=1).json_lines
    assert (line["status"], line["held"]) == ("modified", True) and digests_of("m.json") == GOOD
    assert verdicts("update", "m.json", "--accept", "d", code=0) == {"d/0": "modified"}
    fhash("verify", "m.json")


def test_a_file_emptied_under_a_new_mtime_is_an_edit():
    os.truncate("t/d/0", 0)
    assert verdicts("update", "m.json", code=0) == {"d/0": "modified"}


@pytest.mark.parametrize("remedy", ["restore", "accept"])
def test_a_scrub_remembers_rot_through_a_touch_and_an_update(remedy):
    rot("t/d/0")
    assert verdicts(*SCRUB, code=1) == {"d/0": "corrupt"}
    os.utime("t/d/0", (5, 5))
    for _ in range(2):
        fhash("update", "m.json", code=None)
        assert verdicts(*SCRUB, code=1) == {"d/0": "corrupt"}
    if remedy == "restore":
        write("t/d/0", FILES["d/0"])
        fhash("update", "m.json")
    else:
        fhash("update", "m.json", "--accept", "d/0")
    assert verdicts(*SCRUB, code=0) == {}


@pytest.mark.parametrize("folder", ["d", "t/d/", "t"])
@pytest.mark.parametrize("marked", [False, True], ids=["unseen", "marked"])
def test_accepting_a_folder_does_not_accept_the_rot_in_it(folder, marked):
    bad = "d/bad" if marked else "d/0"
    if marked:
        mark_corrupt()
    else:
        rot("t/d/0")
    edit("t/d/1", "edited")
    accept = ("update", "m.json", "--accept", folder)
    expected = {bad: "corrupt", "d/1": "modified"}
    assert verdicts(*accept, "--dry-run", code=1) == verdicts(*accept, code=1) == expected
    assert digests_of("m.json")[bad] == GOOD["d/0"]
    assert verdicts(*accept, "--accept", bad, code=0) == {bad: "modified"}
    fhash("verify", "m.json")


@pytest.mark.parametrize("twin", ["a-twin", "z-twin"])
@pytest.mark.parametrize("age", [-500, 500])
def test_rot_in_twins_that_dedup_linked_is_corrupt_under_both_names(twin, age):
    write(f"t/{twin}", FILES["d/0"], LONG_AGO + age)
    fhash("update", "m.json")
    fhash("dedup", "t", "--apply", "hardlink", code=None)
    if not os.path.samefile("t/d/0", f"t/{twin}"):
        pytest.skip("nothing is hard-linked on this file system")
    rot("t/d/0")
    both = {"d/0": "corrupt", twin: "corrupt"}
    assert verdicts("verify", "m.json", code=1) == both
    assert verdicts("update", "m.json", code=1) == both
    assert digests_of("m.json") == {**GOOD, twin: GOOD["d/0"]}


@pytest.mark.parametrize("link", ["a-link", "z-link"])
@pytest.mark.parametrize("history", ["unnoticed", "marked", "moved"])
@pytest.mark.parametrize("options", [(), ("--trust-moves",), ("--add-only",)])
def test_a_new_hard_link_of_a_rotten_file_keeps_the_good_digest(link, history, options):
    rot("t/d/0")
    if history == "marked":
        for names in [("t/d/0", "t/away"), ("t/away", "t/d/0")]:
            os.rename(*names)
            fhash("update", "m.json", code=1)
    os.link("t/d/0", f"t/{link}")
    other = "moved" if history == "moved" else "d/0"
    os.rename("t/d/0", f"t/{other}")
    assert verdicts("update", "m.json", *options, code=1) == {other: "corrupt", link: "corrupt"}
    os.remove(f"t/{other}")
    fhash("update", "m.json", code=1)
    assert verdicts("verify", "m.json", code=1) == {link: "corrupt"}
    assert digests_of("m.json")[link] == GOOD["d/0"]
    fhash("convert", "m.json", "--generation", "1", "-o", "first.json")
    assert digests_of("first.json") == GOOD
    write(f"t/{link}", FILES["d/0"])
    fhash("update", "m.json")
    fhash("verify", "m.json")


@pytest.mark.parametrize("options", [(), ("--trust-moves",)])
def test_a_new_hard_link_of_a_healthy_file_makes_no_other_be_read(options):
    # Its neighbours have its size and mtime, and other names too.
    for i in range(10):
        os.link(f"t/d/{i}", f"outside-{i}")
        set_mtime(f"t/d/{i}", LONG_AGO * SECOND)
    fhash("update", "m.json")
    os.link("t/d/0", "t/link")
    summary = fhash("update", "m.json", *options).err
    assert " 22 unchanged" in summary and "are unchanged: 19 files" in summary
    assert digests_of("m.json") == {**GOOD, "link": GOOD["d/0"]}


def test_sum_over_a_manifest_is_an_update_that_reads_everything():
    before = entries_of("m.json")
    rot("t/d/0")
    edit("t/d/1", "edited")
    assert "d/0: is corrupt" in fhash("sum", "t", "-o", "m.json", code=1).err
    assert digests_of("m.json") == {**GOOD, "d/1": sha256("edited")}
    assert before["d/1"] in [line["old"] for line in history_of("m.json")]
    assert "must stay" in fhash("sum", "t", "-o", "m.json", "-a", "md5", code=2).err
    fhash("keygen", "-o", "k", "--no-password")
    assert "not signed" in fhash("sum", "t", "-o", "m.json", "--sign", "k.key", code=3).err


def test_sum_with_other_algorithms_keeps_the_old_digests():
    fhash("sum", "t", "-o", "m.json", "-a", "md5")
    fhash("verify", "m.json")
    entries = entries_of("m.json")
    assert {path: entry["digest"] for path, entry in entries.items() if "digest" in entry} == GOOD


def test_sum_leaves_the_manifest_of_another_tree_or_of_a_disk_that_is_away():
    assert fhash("sum", "t", "-o", "m.json", "-q").err == ""
    Path("t").rename("u")
    write("t/NOT_MOUNTED", "")
    assert "mounted" in fhash("sum", "t", "-o", "m.json", code=2).err
    for options in ((), ("--format", "gnu")):
        assert "remove it first" in fhash("sum", "u", "-o", "m.json", *options, code=2).err
    assert digests_of("m.json") == GOOD
