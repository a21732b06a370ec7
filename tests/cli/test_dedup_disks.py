"""dedup --apply where file systems differ: zeros, compression, limits and mounts."""

import os
import re
from pathlib import Path

import pytest

import mounting
from dedup_support import KIB, MIB, dedup, noise, state_of
from harness import FHASH, LONG_AGO, PROJECT, fhash, make_tree, needs, run, write
from recipes import follow

REFLINK = ("--apply", "reflink")
HARDLINK = ("--apply", "hardlink")
CHUNKS = ("--chunk", "4K")
whole_and_chunked = pytest.mark.parametrize("mode", [(), CHUNKS], ids=["whole", "chunks"])


def done_in(report):
    return [(a["path"], a["source"]) for a in report["actions"] if a["status"] == "done"]


def estimate_in(report):
    return report.get("chunkings", [report])[0]["reclaimable_bytes"]


def without_copy_on_write(path, content):
    write(path, b"")
    mounting.run_or_skip("chattr", "+C", path)
    write(path, content)


@needs("filefrag")
@pytest.mark.parametrize("kind", ["xfs", "btrfs"])
def test_written_zeros_are_freed_in_long_runs(kind):
    with mounting.disk(kind, "t"):
        write("t/a", noise(4 * KIB) + bytes(18 * MIB + 101))
        write("t/b", bytes(18 * MIB + 101))
        before, command = state_of("t"), ("t", *CHUNKS, *REFLINK, "--min-run", "64K")
        # btrfs keeps the whole extent in which the data lies.
        assert dedup(*command)["freed_bytes"] > (35 if kind == "xfs" else 17) * MIB
        assert state_of("t") == before
        assert int(run("filefrag", "t/a").text.split()[1]) <= 2
        assert dedup(*command)["actions"] == []


@whole_and_chunked
def test_files_without_copy_on_write_join_their_like(mode):
    with mounting.disk("btrfs", "t"):
        make_tree("t", {"b": noise(MIB), "d": noise(MIB)})
        for name in "ac":
            without_copy_on_write(f"t/{name}", noise(MIB))
        report = dedup("t", *mode, *REFLINK)
        assert done_in(report) == [("t/c", "t/a"), ("t/d", "t/b")]
        assert estimate_in(report) == 2 * MIB and report["freed_bytes"] > 1.9 * MIB
        without_copy_on_write("t/zeros", bytes(MIB))
        assert done_in(dedup("t", *CHUNKS, *REFLINK)) == [("t/zeros", "t/zeros")]


@whole_and_chunked
def test_compressed_files_and_their_snapshots_are_joined(mode):
    content = b"".join(noise(8, n) * 512 for n in range(256))
    with mounting.disk("btrfs-compressed", "t"):
        mounting.subvolume("t/live")
        make_tree("t/live", {"a": content, "b": content})
        assert "compressed" in fhash("dedup", "t", *mode).err
        run("btrfs", "subvolume", "snapshot", "-r", "t/live", "t/snap")
        joined = done_in(dedup("t", *mode, *REFLINK))
        assert joined == [("t/live/b", "t/live/a"), ("t/snap/b", "t/live/a")]
        assert dedup("t", *mode, *REFLINK)["actions"] == []


@whole_and_chunked
def test_reflinks_with_keep_a_plan_and_a_cache(mode):
    with mounting.disk("xfs", "t"):
        make_tree("t", dict.fromkeys(["a", "keep/b", "keep/c"], noise(MIB)))
        command = ("t", *mode, "--keep", "keep", "--cache", "cache", *REFLINK)
        assert estimate_in(dedup(*command, "--save-plan", "plan")) == MIB
        report = dedup("--plan", "plan")
        assert done_in(report) == [("t/a", "t/keep/b")] and report["freed_bytes"] > 0.9 * MIB
        again = fhash("dedup", *command, "--json")
        assert (estimate_in(again.json), again.json["actions"]) == (0, [])
        assert " read in " not in again.err


def test_a_group_that_saves_nothing_is_not_listed_as_a_saving():
    with mounting.disk("xfs", "t"):
        make_tree("t", {"a": noise(MIB), "b": noise(MIB)})
        assert "Freed" in fhash("dedup", "t", *REFLINK, "-q").text
        assert fhash("dedup", "t", *REFLINK, "-q").text == ""
        assert "copies of" not in fhash("dedup", "t").text
        assert "copies of" in fhash("dedup", "t", "-v").text


def test_at_the_link_limit_a_new_copy_stays():
    with mounting.disk("ext4", "t"):
        make_tree("t/d", dict.fromkeys("abcde", "same"))
        for number in range(64_998):
            os.link("t/d/a", f"t/{number}")
        assert done_in(dedup("t/d", *HARDLINK)) == [
            ("t/d/b", "t/d/a"),
            ("t/d/d", "t/d/c"),
            ("t/d/e", "t/d/c"),
        ]


def test_copies_that_hardlink_will_skip_are_not_in_its_total():
    with mounting.tmpfs("t"):
        make_tree("t", dict.fromkeys(["x/a", "x/b", "x/mode", "y/c"], "same"))
        os.chmod("t/x/mode", 0o600)
        with mounting.bind("t/y", "other"):
            report = dedup("t/x", "other", *HARDLINK, "-n")
        reasons = [action.get("reason") for action in report["actions"]]
        assert reasons == [None, "differs in mode", "on another mount"]
        assert report["reclaimable_bytes"] == 4


def test_a_folder_in_which_a_file_was_linked_keeps_its_mtime():
    with mounting.tmpfs("t"):
        make_tree("t", {"a": "same", "d/b": "same"})
        os.utime("t/d", (LONG_AGO, LONG_AGO))
        assert done_in(dedup("t", *HARDLINK)) == [("t/d/b", "t/a")]
        assert os.stat("t/d").st_mtime == LONG_AGO


def test_the_nightly_recipe_and_its_service():
    unit = (PROJECT / "scripts/systemd/fhash-dedup@.service").read_text()
    (line,) = re.findall("^ExecStart=/usr/bin/fhash (.*)", unit, re.M)
    line = line.replace("%f", "srv/images").replace("%i", "srv-images")
    line = line.replace(" --idle", "")  # a busy machine would starve it
    service = (FHASH, *line.replace(" /var/", " var/").split())
    os.makedirs("var/cache")
    with mounting.disk("xfs", "srv/images"):
        make_tree("srv/images", {"a.img": noise(MIB), "b.img": noise(MIB) + noise(MIB, 1)})
        printed = follow("dedup-every-night")
        assert [words[0] for words in printed if words].count("Freed") == 1
        assert os.listdir("var/cache/fhash") == ["srv-images.cache"]
        quiet = run(*service)
        assert quiet.text + quiet.err == ""
        write("srv/images/c.img", noise(MIB, 1))
        assert "srv/images/c.img -> srv/images/b.img" in run(*service).text


@needs("systemd-analyze")
@pytest.mark.parametrize("kind", ["service", "timer"])
def test_systemd_accepts_the_units(kind):
    for unit in (PROJECT / "scripts/systemd").glob("fhash-dedup@.*"):
        write(unit.name, unit.read_text().replace("/usr/bin/fhash", FHASH))
    name = Path(f"fhash-dedup@srv-images.{kind}").absolute()
    result = run("systemd-analyze", "verify", "--man=no", name)
    assert "fhash" not in result.text + result.err  # a misspelt setting is only a warning
