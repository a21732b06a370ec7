"""The history: nothing that update replaces is forgotten."""

import itertools
import json
import os
import random
import re
import shutil
import signal
from pathlib import Path

import pytest

from checking_support import (
    THOROUGH,
    digests_of,
    files_below,
    generation_of,
    history_files,
    history_of,
    sha256,
    strace,
    verdicts,
)
from harness import LONG_AGO, edit, entries_of, fhash, make_tree, rot, run, write

HISTORY = Path("m.json.fhash/history")


@pytest.fixture(autouse=True)
def recorded_tree(in_a_folder_of_its_own):
    make_tree("t", {"a": "alpha", "d/b": "bravo", "d/c": "charlie", "y": "yankee", "z": "zulu"})
    fhash("sum", "t", "-o", "m.json")


def update(*options, code=0):
    return verdicts("update", "m.json", *options, code=code)


def log(*path):
    lines = fhash("log", "m.json", *path, "--json").json_lines
    return [(line["generation"], line["status"], line["path"]) for line in lines if "path" in line]


def rebuilt(generation):
    result = fhash("convert", "m.json", "--generation", generation, "--format", "json").json
    assert (result["generation"], result["count"]) == (generation, len(result["entries"]))
    return result["entries"]


def entries():
    return list(entries_of("m.json").values())


def test_a_line_for_each_entry_that_is_replaced_moved_or_dropped():
    old = entries_of("m.json")
    edit("t/a", "edited")
    os.rename("t/d/b", "t/moved")
    os.chmod("t/d/c", 0o600)
    os.remove("t/z")
    fhash("update", "m.json", env={"SOURCE_DATE_EPOCH": "1700000000"})
    new = entries_of("m.json")
    lines = history_of("m.json")
    assert {(line["generation"], line["time"]) for line in lines} == {(2, "2023-11-14T22:13:20Z")}
    assert len(lines) == 4
    assert {line["path"]: (line["status"], line["old"], line.get("new")) for line in lines} == {
        "a": ("modified", old["a"], new["a"]),
        "moved": ("moved", old["d/b"], new["moved"]),
        "d/c": ("metadata", old["d/c"], new["d/c"]),
        "z": ("missing", old["z"], None),
    }


def test_accepted_rot_leaves_its_good_digest_in_the_history():
    rot("t/a")
    update("--accept", "a")
    assert [line["old"]["digest"] for line in history_of("m.json")] == [sha256("alpha")]


def test_it_grows_with_the_changes_and_not_with_the_tree():
    make_tree("t/many", {str(i): str(i) for i in range(500)})
    fhash("sum", "t", "-o", "big.json")
    for edits in range(1, 4):
        edit("t/a", "x" * edits)
        for _ in range(2):
            fhash("update", "big.json")
            assert len(history_files("big.json")) == len(history_of("big.json")) == edits


def test_a_corrupt_file_is_not_logged_again_by_every_update():
    rot("t/a")
    os.rename("t/a", "t/bad")
    for _ in range(3):
        update(code=1)
    assert log() == [(2, "corrupt", "bad")]


@pytest.mark.parametrize("option", ["--no-history", "--dry-run"])
def test_options_that_write_no_history(option):
    edit("t/a", "edited")
    assert update(option) == {"a": "modified"}
    assert not HISTORY.exists()
    update()
    edit("t/z", "edited")
    update()
    before = history_of("m.json")
    edit("t/y", "edited again")
    update(option)
    assert history_of("m.json") == before


def test_a_history_inside_the_tree_is_not_part_of_it():
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", "t", "-o", "t/m.json", "--sign", "k.key")
    for content in ("edited", "edited again"):
        edit("t/a", content)
        assert verdicts("update", "t/m.json", "--sign", "k.key", code=0) == {"a": "modified"}
        fhash("verify", "t/m.json", "--pubkey", "k.pub")
    assert len(history_of("t/m.json")) == 2
    fhash("sum", "t", "-o", "t/m.json", "--sign", "k.key")
    assert not any(path.startswith("m.json") for path in entries_of("t/m.json"))


def test_a_history_is_as_private_as_its_manifest():
    os.chmod("m.json", 0o600)
    edit("t/a", "edited")
    update()
    assert HISTORY.parent.stat().st_mode & 0o077 == 0


def test_the_manifest_stays_if_the_history_cannot_be_written():
    before = Path("m.json").read_bytes()
    write(HISTORY, "in the way")
    edit("t/a", "edited")
    assert str(HISTORY) in fhash("update", "m.json", code=2).err
    assert Path("m.json").read_bytes() == before


def test_log_follows_a_file_through_its_moves():
    edit("t/d/b", "edited")
    edit("t/z", "edited too")
    update()
    os.rename("t/d", "t/e")
    update()
    os.rename("t/e/b", "t/last")
    update()
    edit("t/last", "edited again")
    update()
    life = [(2, "modified", "d/b"), (3, "moved", "e/b"), (4, "moved", "last")]
    life.append((5, "modified", "last"))
    assert log("last") == log("t/last") == log("d/b") == life
    assert set(log()) > {*life, (2, "modified", "z")}
    text = fhash("log", "m.json", "last").text
    assert all(word in text for word in ("modified", "moved", "d/b", "e/b", "last"))
    assert "e/c" not in text


def test_log_finds_a_file_that_was_deleted():
    assert log() == []
    os.remove("t/z")
    update()
    assert log("z") == [(2, "missing", "z")]


def test_log_and_history_keep_names_that_are_not_text():
    name = os.fsdecode(b"t/bad\xff\nname\x1b")
    write(name, "odd")
    update()
    second = entries()
    os.remove(name)
    update()
    assert rebuilt(2) == second
    assert "bad\\xff\\nname\\x1b" in fhash("log", "m.json").text


def change_something(noise, clock):
    path, mtime = noise.choice(files_below("t")), next(clock)
    fresh = Path(f"t/{noise.choice(['', 'd/', 'd.', 'e/f/'])}{mtime}")
    write(f"{fresh}-new", noise.randbytes(9), next(clock))
    kind = noise.randrange(9)
    if kind == 0:
        path.unlink()
    elif kind == 1:
        write(path, noise.randbytes(noise.choice([9, 20])), mtime)
    elif kind == 2:
        os.utime(path, (mtime, mtime))
    elif kind == 3:
        path.chmod(noise.choice([0o600, 0o755]))
    elif kind == 4:
        path.replace(noise.choice([fresh, noise.choice(files_below("t"))]))
    elif kind == 5:
        rot(path)
        path.rename(fresh)
    elif kind == 6:
        path.unlink()
        write(path / "inside", "a folder now", mtime)
    elif kind == 7:
        os.symlink("nowhere", fresh)
    elif path.parent != Path("t"):
        path.parent.rename(f"t/folder{mtime}")


@pytest.mark.parametrize("seed", range(100 if THOROUGH else 5))
def test_every_earlier_generation_is_rebuilt_exactly(seed):
    noise, clock = random.Random(seed), itertools.count(LONG_AGO + 100, 10)
    generations = {1: entries()}
    for _ in range(8):
        for _ in range(noise.randrange(5)):
            change_something(noise, clock)
        options = noise.choice([(), (), ("--add-only",), ("--accept", "t")])
        assert fhash("update", "m.json", *options, code=None).code in (0, 1)
        generations[generation_of("m.json")] = entries()
    assert {number: rebuilt(number) for number in generations} == generations


def test_an_earlier_generation_verifies_a_backup_of_its_time():
    shutil.copytree("t", "backup")
    edit("t/a", "edited")
    write("t/new", "new")
    update()
    fhash("convert", "m.json", "--generation", 1, "-o", "then.json")
    fhash("verify", "then.json", "--root", "backup")
    assert f"{sha256('alpha')}  a\n" in fhash("convert", "m.json", "--generation", 1).text
    for never in (0, 3):
        fhash("convert", "m.json", "--generation", never, code=2)


@pytest.mark.parametrize("gap", ["--no-history", "deleted", "line lost"])
def test_a_generation_beyond_a_gap_is_refused_and_not_guessed(gap):
    edit("t/a", "edited")
    edit("t/y", "edited too")
    update(*[gap] * (gap == "--no-history"))
    if gap == "deleted":
        shutil.rmtree(HISTORY)
    elif gap == "line lost":
        (only,) = history_files("m.json")
        only.write_bytes(b"".join(only.read_bytes().splitlines(keepends=True)[:-1]))
    second = entries()
    edit("t/z", "edited")
    update()
    assert rebuilt(2) == second
    assert "history" in fhash("convert", "m.json", "--generation", 1, code=2).err


def test_add_only_records_new_files_and_moves_and_nothing_else():
    before = digests_of("m.json")
    write("t/new", "new")
    os.rename("t/y", "t/moved")
    assert update("--add-only") == {"new": "added", "moved": "moved"}
    edit("t/a", "edited")
    os.remove("t/z")
    write("t/newer", "newer", LONG_AGO + 100)
    refused = {"a": "modified", "z": "missing"}
    assert update("--add-only", code=1) == {**refused, "newer": "added"}
    before["moved"] = before.pop("y")
    assert digests_of("m.json") == {**before, "new": sha256("new"), "newer": sha256("newer")}
    assert update("--add-only", code=1) == verdicts("verify", "m.json", code=1) == refused
    assert update() == refused


def test_max_delete_writes_nothing_if_more_would_be_dropped():
    before = Path("m.json").read_bytes()
    os.remove("t/y")
    os.remove("t/z")
    edit("t/a", "edited")
    for options in (("0",), ("1",), ("1", "--dry-run")):
        assert "--max-delete" in fhash("update", "m.json", "--max-delete", *options, code=2).err
    assert Path("m.json").read_bytes() == before and sorted(os.listdir()) == ["m.json", "t"]
    update("--max-delete", 2)
    assert digests_of("m.json").keys() == {"a", "d/b", "d/c"}


def test_max_delete_does_not_count_moves():
    os.rename("t/d", "t/e")
    assert set(update("--max-delete", 0).values()) == {"moved"}


def test_the_history_is_durable_before_the_manifest_is_replaced():
    edit("t/a", "edited")
    traced = strace("-y", "-z", "-e", "trace=fsync,fdatasync,rename,renameat,renameat2")
    fhash("update", "m.json", under=traced)
    trace = Path("trace").read_text()
    before = trace[: re.search(r'rename.*["/]m\.json"', trace).start()]
    assert re.search(r"sync\(\d+<.*m\.json\.fhash/history/", before)
    assert re.search(rf"sync\(\d+<{re.escape(os.getcwd())}>", before), "a new name needs it too"


WRITING = [
    "write",
    "pwrite64",
    "writev",
    "ftruncate",
    "fsync",
    "fdatasync",
    "rename",
    "renameat",
    "renameat2",
]


@pytest.mark.parametrize("fault", ["signal=KILL", "error=ENOSPC"])
@pytest.mark.parametrize("earlier_updates", [0, 1])
def test_manifest_and_history_agree_after_a_mishap_at_any_write(earlier_updates, fault):
    generations = {1: entries()}
    if earlier_updates:
        edit("t/y", "edited earlier")
        update()
        generations[2] = entries()
    saved = {path: path.read_bytes() for path in (Path("m.json"), *history_files("m.json"))}
    os.remove("t/z")
    os.rename("t/d/b", "t/moved")

    def check(known, what):
        reached = generation_of("m.json")
        assert known.setdefault(reached, entries()) == entries(), what
        logged = log()
        assert {number for number, _, _ in logged} == set(range(2, reached + 1)), what
        assert len({(number, path) for number, _, path in logged}) == len(logged), what
        assert {number: rebuilt(number) for number in known} == known, what
        fhash("convert", "m.json", "--generation", reached + 1, code=2)

    tracer, outcomes = strace(), set()
    for call in WRITING:
        for use in itertools.count(1):
            shutil.rmtree(HISTORY.parent, ignore_errors=True)
            for path in Path().glob("*m.json*"):
                path.unlink()
            for path, content in saved.items():
                write(path, content)
            write("t/a", "seen by the run that fails", LONG_AGO + 100)
            inject = ("-e", f"trace=?{call}", "-e", f"inject=?{call}:{fault}:when={use}")
            result = fhash("update", "m.json", under=(*tracer, *inject), code=None)
            if result.code != -signal.SIGKILL and "INJECTED" not in Path("trace").read_text():
                break
            what, known = f"{fault} at {call} number {use}", dict(generations)
            advanced = generation_of("m.json") not in known
            outcomes.add(advanced)
            check(known, what)
            write("t/a", "seen by the next", LONG_AGO + 200)
            update()
            check(known, f"{what}, and the next update")
            abandoned = sha256("seen by the run that fails")
            assert (abandoned in fhash("log", "m.json", "--json").text) == advanced, what
    assert outcomes == {False, True}


@pytest.mark.parametrize("mishap", ["flip", "zeros", "junk", "deleted"])
def test_a_damaged_file_is_a_finding_and_is_never_believed(mishap):
    for name in "ayz":
        edit(f"t/{name}", "edited")
        update()
    middle = history_files("m.json")[1]
    if mishap == "flip":
        rot(middle)
    elif mishap == "deleted":
        middle.unlink()
    else:
        middle.write_bytes(bytes(middle.stat().st_size) if mishap == "zeros" else b"?\n" * 10**6)
    status = "missing" if mishap == "deleted" else "corrupt"
    assert verdicts("verify", "m.json", code=1) == {str(middle.resolve()): status}
    result = fhash("log", "m.json", "--json", code=2)
    assert list(result.verdicts) == ["a", "z"] and result.err.count(middle.name) == 1
    fhash("convert", "m.json", "--generation", 2, code=2)
    assert len(rebuilt(3)) == len(entries())


def test_a_manifest_that_is_copied_alone_begins_a_history_of_its_own():
    edit("t/a", "edited")
    update()
    shutil.rmtree(HISTORY.parent)
    assert "history is missing" in fhash("verify", "m.json").err
    edit("t/z", "edited")
    update()
    assert log() == [(3, "modified", "z")]


def test_copies_by_hard_links_do_not_harm_each_other():
    fhash("sum", "t", "-o", "t/m.json")
    edit("t/a", "edited")
    fhash("update", "t/m.json")
    run("cp", "-al", "t", "u")
    for tree, name in (("t", "y"), ("u", "z")):
        os.remove(f"{tree}/{name}")
        fhash("update", f"{tree}/m.json")
    for tree, name in (("t", "y"), ("u", "z")):
        assert list(fhash("log", f"{tree}/m.json", "--json").verdicts) == ["a", name]


def test_of_two_unsigned_generations_the_one_that_is_put_in_place_counts():
    for name in "az":
        edit(f"t/{name}", "edited")
    for name in "az":
        update("--accept", name, "-o", f"{name}.json")
    os.rename("a.json", "m.json")
    assert log() == [(2, "modified", "a")]


def test_digests_outlive_an_older_manifest_that_is_put_back():
    older = Path("m.json").read_bytes()
    for content in ("second", "the third", "and the fourth"):
        edit("t/a", content)
        update()
    write("m.json", older)
    fhash("update", "m.json", code=None)
    kept = "".join(path.read_text() for path in history_files("m.json"))
    assert sha256("second") in kept and sha256("the third") in kept
    assert rebuilt(1) == json.loads(older)["entries"]
