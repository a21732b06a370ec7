"""dedup --keep and --apply move."""

import contextlib
import os
import shutil
from pathlib import Path

import pytest

import mounting
from dedup_support import (
    FILES,
    MIB,
    MOVE,
    dedup,
    injecting,
    moves,
    noise,
    state_of,
    stopped_after,
    texts_in,
    write_sparse,
)
from harness import fhash, make_tree, needs, unsanitized, write
from recipes import follow


@pytest.fixture(params=["near", "far"])
def out(request):
    """The destination, on the files' own file system or on another."""
    os.mkdir("out")
    with contextlib.ExitStack() as stack:
        if request.param == "far":
            stack.enter_context(mounting.tmpfs("t"))
            stack.enter_context(mounting.tmpfs("out"))
        yield request.param


def traced(test):
    return unsanitized(needs("strace")(test))


def test_move_clears_the_copies_and_leaves_the_reference_untouched(out):
    make_tree("t", FILES)
    os.chmod("t/inbox/a", 0o440)
    os.link("t/inbox/a", "t/inbox/b")
    before, command = state_of("t"), ("t", "./t", "--keep", "originals", *MOVE)
    assert moves(dedup(*command, "-n")) == [("t/inbox/a", "t/originals/a", "planned")]
    assert state_of("t") == before and os.listdir("out") == []

    done = dedup(*command)
    assert done["actions"][0]["to"] == os.path.abspath("out/t/inbox/a")
    assert done["reclaimable_bytes"] == 4
    moved = {Path("out", path): before.pop(path) for path in map(Path, ["t/inbox/a", "t/inbox/b"])}
    assert state_of("t") == before
    assert {path: state[:-1] for path, state in state_of("out").items()} == {
        path: state[:-1] for path, state in moved.items()
    }
    again = fhash("dedup", *command, "-q")
    assert again.text + again.err == ""


def test_a_copy_to_another_file_system_keeps_holes_and_attributes():
    with mounting.disk("ext4", "t"):
        os.mkdir("t/d")
        for name in "ab":
            write_sparse(f"t/d/{name}", 8 * MIB, {MIB: noise(5000)})
        os.setxattr("t/d/b", "user.rating", b"5")
        dedup("t/d", *MOVE)
        assert Path("out/t/d/b").read_bytes() == Path("t/d/a").read_bytes()
    assert os.stat("out/t/d/b").st_blocks * 512 < MIB
    assert os.getxattr("out/t/d/b", "user.rating") == b"5"


@pytest.mark.parametrize("pattern", ["orignals", "*.raw", "."])
def test_a_keep_pattern_that_matches_nothing_stops_the_run(pattern):
    make_tree("t", FILES)
    result = fhash("dedup", "t", "--keep", "b", "--keep", pattern, *MOVE, code=2)
    assert f"--keep {pattern} matches no file" in result.err and texts_in("t") == FILES


def test_a_file_is_kept_by_any_of_its_names():
    make_tree("t", {"a": "same", "b": "same"})
    os.mkdir("t/originals")
    os.link("t/b", "t/originals/b")
    assert moves(dedup("t", "--keep", "originals", *MOVE)) == [("t/a", "t/b", "done")]


def test_hardlink_keeps_what_keep_names():
    with mounting.tmpfs("t"):
        before = state_of(make_tree("t", FILES))
        dedup("t", "--keep", "t/originals", "--apply", "hardlink")
        assert state_of("t") == {**before, Path("t/inbox/a"): before[Path("t/originals/a")]}


def test_what_was_moved_is_never_the_copy_that_stays():
    make_tree("t", {"x": "same", "y": "same"})
    for _ in range(2):
        dedup("t", "--apply", "move", "--to", "t/copies")
        assert texts_in("t") == {"x": "same", "copies/t/y": "same"}
    assert "lies in the folder of --to" in fhash("dedup", "t", *MOVE[:3], ".", code=2).err


def test_what_a_killed_run_has_left_is_never_the_copy_that_stays():
    files = {".b.fhash-tmp-1-2": "same", "a": "same"}
    assert dedup(make_tree("t", files), *MOVE)["actions"] == []


def test_no_path_leads_out_of_the_destination():
    make_tree(".", {"t/a": "same", "t/b": "same", "here/x": "x"})
    dedup("../t", *MOVE, cwd="here")
    assert texts_in("here/out") == {os.path.abspath("t/b")[1:]: "same"}
    write("t/b", "same")
    os.mkdir("out")
    os.symlink("../here", "out/t")
    fhash("dedup", "t", *MOVE, code=2)
    assert texts_in("t") == {"a": "same", "b": "same"}


def test_a_link_is_not_moved_from_under_itself():
    make_tree(".", {"a": "same", "b": "same"})
    os.symlink("b", "link")
    assert moves(dedup("a", "link", *MOVE)) == [("link", "a", "skipped")]


@pytest.mark.parametrize("keep", ["album", "t/album/link"])
@pytest.mark.parametrize("target", ["../b/x", "../b", "../c"])
def test_what_a_kept_link_leads_to_stays(keep, target):
    make_tree("t", dict.fromkeys(["a", "album/own", "b/x", "d"], "same"))
    os.mkdir("t/c")
    os.symlink("../b/x", "t/c/link")
    os.symlink(target, "t/album/link")
    os.symlink("nowhere", "t/album/dangling")
    os.symlink("d", "t/not-kept")
    dedup("t", "--keep", keep, *MOVE)
    assert Path("t/b/x").exists() and Path("out/t/a").exists() and Path("t/d").exists()


def test_a_link_to_a_disk_that_is_not_there_is_no_match_for_keep():
    make_tree("t", {"a": "same", "b": "same"})
    os.symlink("/nowhere", "t/originals")
    assert "matches no file" in fhash("dedup", "t", "--keep", "originals", *MOVE, code=2).err


def test_two_views_of_one_file_are_not_two_copies():
    make_tree("t", {"a": "only"})
    with mounting.Mount("view", "bindfs", Path("t").absolute()):
        assert "not separate copies" in fhash("dedup", "view", "t").err
        fhash("dedup", "view", "t", *MOVE, "--assume-separate", code=2)
    assert texts_in("t") == {"a": "only"}


def test_copies_in_a_view_need_the_users_word():
    make_tree("t", {"a/x": "same", "b/x": "same"})
    with mounting.bindfs("t", "view"):
        save = ("view", *MOVE[:3], "view/out", "--save-plan", "plan")
        assert "--assume-separate" in fhash("dedup", *save, code=2).err
        assert dedup("view", "--folders", code=2)["folders"] == []
        assert len(dedup(*save, "--folders", "--assume-separate")["folders"]) == 1
        fhash("dedup", "--plan", "plan", code=2)
        fhash("dedup", "--plan", "plan", "--assume-separate")
    assert sorted(texts_in("t")) == ["a/x", "out/view/b/x"]


@traced
def test_the_copy_that_stays_is_synced_and_read_from_its_disk():
    with mounting.disk("ext4", "archive"):
        make_tree(".", {"archive/d/a": "same", "t/b": "same"})
        trace = ("strace", "-fy", "-o", "trace", "-e", "syncfs,fcntl,renameat2")
        fhash("dedup", "archive/d", "t", *MOVE, under=trace)
    before = Path("trace").read_text().split("renameat2")[0].splitlines()
    for call in ("syncfs", "O_DIRECT"):
        assert any(call in line and "archive/d/a" in line for line in before)


@traced
@pytest.mark.parametrize("planned", [False, True], ids=["scan", "plan"])
@pytest.mark.parametrize(
    ("method", "fault"),
    [
        (MOVE, "pwrite64:when=1"),
        (MOVE, "renameat2:when=3"),
        (MOVE, "unlinkat:when=1"),
        (("--apply", "hardlink"), "renameat2:when=1"),
        (("--apply", "hardlink"), "unlinkat:when=1"),
    ],
    ids=["copying", "copied", "hidden", "linked", "exchanged"],
)
def test_a_killed_run_is_finished_by_the_same_command(method, fault, planned):
    with mounting.tmpfs("t"):
        make_tree("t", {"a": "same", "d/b": "same"})
        os.link("t/d/b", "t/d/c")
        command = ("dedup", "-j1", "t", *method)
        if planned:
            fhash(*command, "--save-plan", "plan")
            command = ("dedup", "-j1", "--plan", "plan")
        fhash(*command, under=injecting(f"{fault}:signal=KILL"), code=-9)
        fhash(*command)
        if method == MOVE:
            assert texts_in("t") == {"a": "same"}
            assert texts_in("out") == {"t/d/b": "same", "t/d/c": "same"}
        else:
            assert len(texts_in("t")) == os.stat("t/a").st_nlink == 3


def test_only_a_proven_duplicate_is_removed():
    make_tree("t", {"a": "same", "b": "same", ".a.fhash-tmp-0-1": "edit"})
    make_tree("out", {"t/b": "same"})
    os.utime("out/t/b", (1, 1))
    assert "exists already" in fhash("dedup", "t", *MOVE, code=2).err
    assert len(texts_in("t")) == 3


@pytest.mark.parametrize("kind", ["overlay", "bindfs"])
def test_where_writers_cannot_be_seen_a_file_stays_on_its_file_system(kind):
    with mounting.disk(kind, "t"):
        make_tree("t", {"a": "same", "b": "same"})
        command = ("dedup", "t", *(["--assume-separate"] if kind == "bindfs" else []))
        assert "only within its file system" in fhash(*command, *MOVE, code=2).err
        fhash(*command, *MOVE[:3], "t/out")
        assert texts_in("t") == {"a": "same", "out/t/b": "same"}


@pytest.mark.parametrize("busy", "ab")
def test_move_leaves_what_someone_is_writing(out, busy):
    make_tree("t", {"a": "same", "b": "same"})
    with open(f"t/{busy}", "ab"):
        assert "open for writing" in fhash("dedup", "t", *MOVE, code=2).err
    assert texts_in("t") == {"a": "same", "b": "same"}


@traced
@pytest.mark.parametrize("flags", ["known", "unknown"])
def test_move_overwrites_nothing(out, flags):
    make_tree("t", {"a": "same", "b": "same", "c": "same"})
    # A name that planning has not seen is taken just before the move.
    faults = ["renameat2:error=EINVAL"] if flags == "unknown" else []
    with stopped_after("syncfs", "t", *MOVE, faults=faults) as process:
        write("out/t/b", "mine")
    assert process.returncode == 2 and "out/t/b exists already" in process.errors
    assert texts_in("t") == {"a": "same", "b": "same"}
    assert texts_in("out") == {"t/b": "mine", "t/c": "same"}
    assert "exists already" in fhash("dedup", "t", *MOVE, "-n", code=2).err


@traced
@pytest.mark.parametrize("call", ["syncfs", "mkdirat", "renameat2"])
@pytest.mark.parametrize("event", ["kept is removed", "kept is saved", "copy is saved"])
def test_move_spares_a_change_at_any_moment(out, call, event):
    make_tree("t", {"a": "same", "b": "same"})
    with stopped_after(call, "t", *MOVE) as process:
        if event == "kept is removed":
            os.unlink("t/a")
        else:
            write("t/saved", "edit").rename("t/a" if event == "kept is saved" else "t/b")
    if (out, call, event) != ("near", "renameat2", "copy is saved"):  # it had gone by then
        assert process.returncode == 2
    assert (
        texts_in("t")
        == {
            "kept is removed": {"b": "same"},
            "kept is saved": {"a": "edit", "b": "same"},
            "copy is saved": {"a": "same", "b": "edit"},
        }[event]
    )


@traced
def test_a_writer_that_comes_during_the_copy_keeps_its_file():
    with mounting.tmpfs("t"):
        make_tree("t", {"a": "same", "b": "same"})
        with stopped_after("pwrite64", "t", *MOVE) as process, pytest.raises(BlockingIOError):
            os.open("t/b", os.O_WRONLY | os.O_NONBLOCK)
        assert process.returncode == 2 and texts_in("t") == {"a": "same", "b": "same"}


@traced
def test_a_copy_that_is_written_wrongly_is_noticed():
    with mounting.tmpfs("t"):
        make_tree("t", {"a": "same", "b": "same"})
        result = fhash("dedup", "t", *MOVE, under=injecting("pwrite64:retval=4"), code=2)
        assert "differs when it is read back" in result.err
        assert (texts_in("t"), texts_in("out")) == ({"a": "same", "b": "same"}, {})


def test_a_full_destination_loses_nothing():
    with mounting.tmpfs("t"), mounting.Mount("out", "mount", "-t", "tmpfs", "-o", "size=8k", "x"):
        before = state_of(make_tree("t", dict.fromkeys("ab", noise(MIB))))
        assert "No space left" in fhash("dedup", "t", *MOVE, code=2).err
        assert state_of("t") == before and texts_in("out") == {}


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("--apply", "move"), "needs --to"),
        (("--to", "out"), "only with --apply move"),
        ((*MOVE, "--chunk", "4K"), "whole files"),
        ((*MOVE, "--save-plan", ""), "empty word"),
        ((*MOVE[:3], "no/such"), "there is no folder no"),
        (("--save-plan", "plan"), "needs --apply"),
        (("--plan", "plan", "--keep", "a"), "--plan takes no"),
        (("--plan", "plan", "."), "--plan takes no"),
        (("--folders", "--chunk", "4K"), "whole files"),
        (("--cache", "."), "regular file"),
    ],
)
def test_bad_usage(arguments, complaint):
    assert complaint in fhash("dedup", *arguments, code=2).err


def test_the_recipe_for_a_photo_collection():
    originals = {"2020/beach.jpg": "beach", "2020/best/beach.jpg": "beach", "2021/ski.jpg": "ski"}
    make_tree("srv/photos/originals", originals)
    shutil.copytree("srv/photos/originals", "srv/photos/old-laptop")
    make_tree("srv/photos", {"inbox/1.jpg": "ski", "inbox/2.jpg": "new", "wedding/a.jpg": "ski"})
    printed = follow("clear-up-photos")
    assert ["13", "B", "2", "equal", "folders", "of", "3", "files"] in printed
    assert texts_in("srv/photos") == {
        **{f"originals/{name}": text for name, text in originals.items()},
        "inbox/2.jpg": "new",
        "wedding/a.jpg": "ski",
    }
    assert len(texts_in("srv/copies")) == 4
