"""Seeded random lives of a tree on real file systems. After every move:

- exit 0 from verify means that the bytes on the disk are the recorded ones;
- every digest ever recorded is still in the manifest or its history;
- verify, scrub, diff and a dry update do not contradict each other.

FHASH_THOROUGH=1 runs many more seeds.
"""

import errno
import itertools
import os
import random
import shutil
from datetime import datetime, timezone
from pathlib import Path

import pytest

import mounting
from checking_support import (
    SECOND,
    THOROUGH,
    digests_of,
    files_below,
    history_of,
    set_mtime,
    sha256,
)
from harness import LONG_AGO, entries_of, fhash, needs, rot, run, write

pytestmark = needs("tar", "rsync")

SEEDS = range(40 if THOROUGH else 1)  # for each file system, and no two live the same life
FOLDERS = ["a", "b", "b/c d"]
MARKER = 32  # so many bytes at the start of a file find it in the image
VERIFY = ("verify", "m.json", "--no-cache")
SCRUB = ("verify", "m.json", "--state", "state")


def recorded_seconds(entry):
    whole = datetime.strptime(entry["mtime"][:19], "%Y-%m-%dT%H:%M:%S")
    return whole.replace(tzinfo=timezone.utc).timestamp() + float(entry["mtime"][19:-1])


def read_afresh(path):
    """None if the file system knows that the file is damaged."""
    try:
        with open(path, "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            return file.read()
    except OSError as error:
        if error.errno != errno.EIO:
            raise
        return None


def report(*command):
    result = fhash(*command, "--json", "-v", code=None)
    assert result.code in (0, 1, 2), result.err
    return result


class Life:
    def __init__(self, kind, disk, seed):
        self.kind, self.disk = kind, disk
        self.noise = random.Random(f"{kind} {seed}")
        self.clock = itertools.count(LONG_AGO + 1000, 10)
        self.ever_recorded = set()
        self.may_hold = False  # mtimes have been lost, or a file has rotted
        # The disk is the whole tree, or is mounted deeper in it.
        self.root = disk.path.parent if (seed + mounting.KINDS.index(kind)) % 2 else disk.path
        write(disk.path.parent / "beside", "not on the disk")

        if "btrfs" in kind:
            for folder in FOLDERS[:2]:
                mounting.subvolume(disk.path / folder)
        files = {f"{FOLDERS[i % 3]}/first{i}": self.content() for i in range(18)}
        disk.fill(files)
        fhash("sum", self.root, "-o", "m.json")

    def content(self):
        size = self.noise.choice([100, 9000, 9000, 70_000])
        return self.noise.randbytes(2 * MARKER).ljust(size, b"x")

    def new_path(self):
        return self.disk.path / self.noise.choice(FOLDERS) / f"new{next(self.clock)}"

    def any_file(self):
        return self.noise.choice(files_below(self.disk.path))

    def name(self, path):
        return str(path.relative_to(self.root))

    def stamp(self, path):
        set_mtime(path, next(self.clock) * SECOND + self.noise.randrange(SECOND))

    def truth(self):
        contents = {self.name(path): read_afresh(path) for path in files_below(self.root)}
        return {name: None if data is None else sha256(data) for name, data in contents.items()}

    def looks_unchanged(self, name, entries):
        """Its size is as recorded, and so is its mtime, but for rounding."""
        entry, status = entries.get(name, {}), (self.root / name).stat()
        return (
            entry.get("size") == status.st_size
            and abs(recorded_seconds(entry) - status.st_mtime) <= 2
        )

    # The moves

    def add(self):
        self.stamp(write(self.new_path(), self.content()))

    def edit(self):
        self.stamp(write(self.any_file(), self.content()))

    def delete(self):
        self.any_file().unlink()

    def move(self):
        shutil.move(self.any_file(), self.new_path())

    def touch(self):
        self.stamp(self.any_file())

    def rot(self):
        path = self.any_file()
        name, entries = self.name(path), entries_of("m.json")
        intact = entries.get(name, {}).get("digest") == sha256(path.read_bytes())
        exact = intact and abs(recorded_seconds(entries[name]) - path.stat().st_mtime) < 1e-6
        rot(path)
        self.may_hold = True
        assert not exact or report(*VERIFY).verdicts[name] == "corrupt"

    def copy(self, copier):
        """Away and back, as after a change of disks. Folders stay, since some are subvolumes."""
        before = self.truth()
        mtimes = {path: path.stat().st_mtime for path in files_below(self.disk.path)}
        os.mkdir("away")
        copier(self.disk.path, "away")
        for path in files_below(self.disk.path):
            path.unlink()
        copier("away", self.disk.path)
        shutil.rmtree("away")
        assert self.truth() == before
        # cp never keeps mtimes, and on exFAT through FUSE other copiers can lose them too.
        # The new ones fall in one tick of the clock or in several, by luck, so they are replaced.
        for path, mtime in mtimes.items():
            if abs(path.stat().st_mtime - mtime) > 2:
                self.stamp(path)
                self.may_hold = True

    def copy_by_tar(self):
        def copier(source, target):
            archive = run("tar", "-C", source, "--format=gnu", "-c", ".").out
            run("tar", "-C", target, "-x", "--no-same-owner", stdin=archive)

        self.copy(copier)

    def copy_by_cp(self):
        self.copy(lambda source, target: run("cp", "-r", f"{source}/.", target))

    def copy_by_rsync(self):
        self.copy(lambda source, target: run("rsync", "-rt", f"{source}/", target))

    def unmount(self):
        before = digests_of("m.json")
        self.disk.unmount()
        assert report(*VERIFY).code != 0 and report(*SCRUB).code != 0
        fhash("update", "m.json", code=2)
        assert digests_of("m.json") == before
        self.disk.mount()

    def dedup(self):
        original = self.any_file()
        self.stamp(write(original.with_name(f"twin{next(self.clock)}"), original.read_bytes()))
        self.update()
        before = self.truth()
        clones = self.kind == "xfs" or "btrfs" in self.kind
        method = self.noise.choice(["hardlink", "reflink"]) if clones else "hardlink"
        # Some of these file systems have no links, which is trouble but must do no harm.
        assert fhash("dedup", self.root, "--apply", method, code=None).code in (0, 2)
        assert self.truth() == before

    def update(self):
        before = digests_of("m.json")
        found = report(*VERIFY).json_lines[:-1]
        planned = report("update", "m.json", "-n")
        done = report("update", "m.json")
        assert (done.code, done.verdicts) == (planned.code, planned.verdicts)
        kept = {line["path"] for line in done.json_lines if line.get("refused")}
        assert done.code == bool(kept), done.err
        after, truth = digests_of("m.json"), self.truth()
        assert after.keys() == truth.keys()
        for line in found:
            name = line["path"]
            if line["status"] == "corrupt":
                assert after[name] == before[line.get("from", name)], f"{name}: rot was absorbed"
            elif name in kept:
                assert self.may_hold, f"{name} is held back for no reason"
                assert after[name] == before[line.get("from", name)], name
            elif name in truth:
                assert after[name] == truth[name], name

    def accept(self):
        """Names every file that is not as recorded, after which nothing may be left."""
        self.edit()
        self.update()
        recorded = digests_of("m.json")
        names = [name for name, digest in self.truth().items() if recorded[name] != digest]
        names.append(self.name(self.any_file()))
        fhash("update", "m.json", *(f"--accept={self.root / name}" for name in names))
        fhash(*VERIFY)

    def damage(self):
        # Small files may lie among the file system's own records.
        large = [path for path in files_below(self.disk.path) if path.stat().st_size > 8192]
        victim = self.noise.choice(large)
        self.disk.remount()
        cached = victim.read_bytes()
        self.disk.damage(cached[:MARKER])
        Path("state").unlink(missing_ok=True)
        seen = report(*self.noise.choice([VERIFY, SCRUB]))
        self.disk.remount()
        assert read_afresh(victim) != cached
        self.check_against_the_disk(seen)
        assert seen.verdicts == report(*VERIFY).verdicts
        self.check()
        for name, digest in self.truth().items():
            if digest is None:  # no later move could read it
                (self.root / name).unlink()

    # The invariants

    def check_against_the_disk(self, result):
        truth, recorded = self.truth(), digests_of("m.json")
        assert result.code != 0 or truth == recorded
        for name, digest in truth.items():
            status = result.verdicts[name]
            if name in recorded and digest == recorded[name]:
                assert status in ("ok", "metadata"), name
            else:
                assert status not in ("ok", "metadata"), name

    def check_no_digest_is_lost(self):
        at_hand = set(digests_of("m.json").values())
        self.ever_recorded |= at_hand
        at_hand |= {(line.get("old") or {}).get("digest") for line in history_of("m.json")}
        assert self.ever_recorded <= at_hand

    def check_dry_update(self, verified):
        entries, planned = entries_of("m.json"), report("update", "m.json", "-n").verdicts
        for name in verified.keys() | planned.keys():
            said = (verified.get(name), planned.get(name, "ok"))
            if said[0] in ("corrupt", "unreadable") and said[1] in ("ok", "metadata"):
                assert self.looks_unchanged(name, entries), f"{name} should have been read"
            else:
                assert said[0] == said[1], name

    def check(self):
        verified = report(*VERIFY)
        self.check_against_the_disk(verified)
        self.check_no_digest_is_lost()
        # A scrub also tells what earlier runs found, which the others cannot know.
        for leftover in ("state", "now.json"):
            Path(leftover).unlink(missing_ok=True)
        fhash("sum", self.root, "-o", "now.json", code=2 if verified.code == 2 else 0)
        for command in (SCRUB, ("diff", "m.json", "now.json")):
            other = report(*command)
            assert (other.code, other.verdicts) == (verified.code, verified.verdicts), command
        self.check_dry_update(verified.verdicts)


MOVES = [
    *(Life.add, Life.edit, Life.delete, Life.move, Life.touch, Life.rot, Life.rot),
    *(Life.copy_by_tar, Life.copy_by_cp, Life.copy_by_rsync, Life.unmount),
    *(Life.dedup, Life.update, Life.accept),
]


@pytest.fixture
def in_memory(tmp_path):
    """Syncing manifests and states to a real disk would take most of the time."""
    with mounting.tmpfs("memory") as memory:
        os.chdir(memory.path)
        yield
        os.chdir(tmp_path)


@pytest.mark.usefixtures("in_memory")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", mounting.KINDS)
def test_the_promises_hold_through_every_move(kind, seed):
    with mounting.disk(kind, "t/disk") as disk:
        life = Life(kind, disk, seed)
        life.check_no_digest_is_lost()
        moves = MOVES + [Life.damage] * (kind in mounting.FORMATS)
        for move in life.noise.sample(moves, len(moves)):
            print(move.__name__)  # a failure shows the way that led to it
            move(life)
            life.check()
