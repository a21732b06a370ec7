"""The copy that stays is sound on its disk, and outlives the one that goes."""

import json
import os
from pathlib import Path

import pytest

import mounting
from dedup_support import MOVE, dedup, injecting, moves, noise, state_of
from harness import as_root, fhash, make_tree, needs, run, unsanitized, write

HARDLINK = ("--apply", "hardlink")


@pytest.mark.parametrize(
    ("kind", "method"), [("ext4", "hardlink"), ("xfs", "reflink"), ("btrfs", "reflink")]
)
def test_no_copy_is_given_up_for_one_that_is_sound_only_in_the_cache(kind, method):
    content = noise(100_000) + b"a marker to find" + noise(100_000, 1)
    with mounting.disk(kind, "t") as disk:
        write("t/a", content)
        os.sync()
        disk.damage(b"a marker to find")
        write("t/b", content)
        assert Path("t/a").read_bytes() == content
        assert moves(dedup("t", "--apply", method, code=2)) == [("t/b", "t/a", "failed")]
        disk.remount()
        assert Path("t/b").read_bytes() == content


@as_root
@needs("setpriv")
def test_only_who_can_see_a_writer_replaces_a_file():
    with mounting.tmpfs("t"):
        make_tree("t", {"a": "same", "b": "same"})
        run("chown", "1234", "t/a", "t/b")
        without_lease = ("setpriv", "--bounding-set=-lease", "--inh-caps=-lease")
        refusal = fhash("dedup", "t", *HARDLINK, under=without_lease, code=2)
        assert "only its owner or root" in refusal.err and not os.path.samefile("t/a", "t/b")


@unsanitized
@needs("strace")
def test_where_there_are_no_leases_a_file_that_was_just_written_is_left():
    with mounting.tmpfs("t"):
        make_tree("t", {"a": "same", "old": "same"})
        write("t/new", "same", None)
        paths = [f"-P{Path('t', name).absolute()}" for name in ("old", "new")]
        report = dedup("t", *HARDLINK, under=(*injecting("fcntl:error=EINVAL"), *paths), code=2)
        assert moves(report) == [("t/new", "t/a", "failed"), ("t/old", "t/a", "done")]
        assert "written in the last hour" in report["actions"][0]["reason"]


def test_a_copy_in_memory_stands_for_none_on_a_disk():
    with mounting.disk("ext4", "disk"), mounting.tmpfs("a"), mounting.tmpfs("b"):
        for folder in ("disk/t", "a", "b"):
            write(f"{folder}/f", "same")
        assert "in memory" in fhash("missing", "disk/t", "--in", "a", code=1).err
        fhash("missing", "b", "--in", "a")
        fhash("missing", "a", "--in", "disk/t")

        before = state_of("disk")
        report = dedup("a", "disk/t", *MOVE, "--save-plan", "plan")
        assert moves(report) == [("a/f", "disk/t/f", "skipped")]
        dedup("a", "b", *MOVE, "--save-plan", "plan")
        write("plan", json.dumps({**json.loads(Path("plan").read_text()), "path": "disk/t/f"}))
        assert "a/f is in memory" in fhash("dedup", "--plan", "plan", code=2).err
        assert state_of("disk") == before


def test_a_writable_snapshot_of_the_source_is_no_copy_of_it():
    with mounting.disk("btrfs", "t"):
        mounting.subvolume("t/live")
        write("t/live/a", "content")
        run("btrfs", "subvolume", "snapshot", "t/live", "t/monday")
        assert "in a snapshot" in fhash("missing", "t/live", "--in", "t/monday", code=1).err
        fhash("missing", "t/live", "--in", "t/monday", "--assume-separate")
        fhash("missing", "t/monday", "--in", "t/live")
        run("btrfs", "subvolume", "snapshot", "-r", "t/live", "t/frozen")
        run("btrfs", "subvolume", "snapshot", "t/frozen", "t/rolled-back")
        fhash("missing", "t/frozen", "--in", "t/rolled-back")
