"""The model's tree, and what people and disks do to it. Nothing here runs fhash."""

import collections
import hashlib
import itertools
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from posixpath import basename, dirname

from harness import LONG_AGO

SECOND = 10**9
SECTOR = 4096
NAMES = ["a", "a.b", "a-", "b", "c d", "é", "z\n"]  # around the slash in byte order
SIZES = [8, 9, 5000, 5000, 2 * SECTOR, 20_000]
TOPS = ["main", "more"]
ANCHORS = "anchors"  # never changed, so that no top folder looks like an unmounted disk
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class File:
    """A file on the disk, or the entry of one. A converted list records only the digest."""

    digest: str
    size: int | None
    mtime: int | None
    mode: int | None
    marked: bool = False


class Listing(dict):
    """Files by their paths, with the folders beside them."""

    def __init__(self, files=(), folders=()):
        super().__init__(files)
        self.folders = set(folders)

    def digests(self):
        return {file.digest for file in self.values()}

    def has(self, path, digest):
        return path in self and self[path].digest == digest

    def where(self, wanted):
        files = {path: file for path, file in self.items() if wanted(path)}
        return Listing(files, filter(wanted, self.folders))


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def within(path, folder):
    return folder == "." or f"{path}/".startswith(f"{folder}/")


def scan(root):
    """The regular files and the folders below `root`."""
    listing = Listing()

    def enter(folder, prefix):
        for item in sorted(os.scandir(folder), key=lambda item: item.name):
            if item.is_dir(follow_symlinks=False):
                listing.folders.add(prefix + item.name)
                enter(item.path, f"{prefix}{item.name}/")
            elif item.is_file(follow_symlinks=False):
                status = item.stat()
                with open(item.path, "rb") as file:
                    listing[prefix + item.name] = File(
                        sha256(file.read()),
                        status.st_size,
                        status.st_mtime_ns,
                        status.st_mode & 0o7777,
                    )

    enter(root, "")
    return listing


def is_temporary(path):
    return ".fhash-tmp" in path


class Tree:
    """The folder `t`. Each move that changes it leaves a line in the trace."""

    def __init__(self, noise, trace):
        self.noise, self.trace = noise, trace
        self.root = Path("t")
        self.clock = itertools.count(LONG_AGO * SECOND + 1, 10 * SECOND)
        self.serial = itertools.count()
        self.contents = {}
        self.decayed_from = collections.defaultdict(set)

    def plant(self, burst):
        """A burst is files of one size and mtime, which only their content tells apart."""
        for top, name in itertools.product(TOPS, "123"):
            self.write(f"{top}/{ANCHORS}/{name}", self.noise.randbytes(8))
        mtime = next(self.clock) if burst else None
        for name in "1234":
            self.write(f"main/roll/{name}", self.noise.randbytes(5000), mtime)
        for _ in range(self.noise.randrange(2, 8)):
            self.add()

    def scan(self):
        """Without the files of the manifest at the top, and what a killed run has left."""
        return scan(self.root).where(
            lambda path: not path.startswith(MANIFEST) and not is_temporary(path)
        )

    def is_rot_of(self, bad, good):
        return good in self.decayed_from.get(bad, ())

    def lost_one_sector(self, bad, good):
        bad, good = self.contents.get(bad, b""), self.contents.get(good, b"")
        sectors = [slice(at, at + SECTOR) for at in range(0, len(good), SECTOR)]
        return len(bad) == len(good) and sum(bad[part] != good[part] for part in sectors) == 1

    # Choosing

    def names(self):
        """The files and the folders that a move may take."""
        files, folders = [], []
        for top in TOPS:
            for folder, below, names in os.walk(self.root / top):
                below[:] = [name for name in below if name != ANCHORS]
                prefix = folder[len(str(self.root)) + 1 :]
                folders += [f"{prefix}/{name}" for name in below]
                files += [f"{prefix}/{name}" for name in names if name != MANIFEST]
        return sorted(path for path in files if not is_temporary(path)), sorted(folders)

    def any_file(self, least=0):
        """Half of the time one that has rotted, since the faults lie in what happens to it next."""
        files = [path for path in self.names()[0] if (self.root / path).stat().st_size >= least]
        if not files:
            self.write(path := self.free_path(), self.noise.randbytes(20_000))
            return path
        if self.noise.random() < 0.5:
            files = [
                path for path in files if sha256(self.read(path)) in self.decayed_from
            ] or files
        return self.noise.choice(files)

    def any_folder(self):
        return self.noise.choice(self.names()[1] or [dirname(self.free_path() + "/")])

    def free_path(self, outside=None):
        while True:
            top = TOPS[self.noise.random() < 0.2]
            parts = self.noise.choices(NAMES, k=self.noise.randrange(1, 4))
            if self.noise.random() < 0.1:
                parts = [f"new{next(self.serial)}"]
            path = "/".join([top, *parts])
            if outside and within(path, outside):
                continue
            place = self.root / path
            if not place.exists() and not any(above.is_file() for above in place.parents):
                place.parent.mkdir(parents=True, exist_ok=True)
                return path

    def content(self):
        if self.noise.random() < 0.2:
            return self.noise.choice([b"", b"a twin..", b"twin" * 3000])
        return self.noise.randbytes(self.noise.choice(SIZES))

    # Changing

    def say(self, what, *paths):
        self.trace.append(" ".join([what, *map(repr, paths)]))

    def read(self, path):
        return (self.root / path).read_bytes()

    def mtime(self, path):
        return (self.root / path).stat().st_mtime_ns

    def stamp(self, path, mtime=None):
        mtime = mtime or next(self.clock)
        os.utime(self.root / path, ns=(mtime, mtime))

    def write(self, path, content, mtime=None):
        """In place, so that hard links change with it."""
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content)
        self.contents[sha256(content)] = content
        self.stamp(path, mtime)

    def decay(self, path, content):
        good = sha256(self.read(path))
        if content:
            self.decayed_from[sha256(content)] |= {good, *self.decayed_from.get(good, ())}
        self.write(path, content, self.mtime(path))

    def rename(self, old, new):
        self.say("mv", old, new)
        os.rename(self.root / old, self.root / new)

    def restamp(self, folder):
        for path in scan(self.root / folder):
            if not f"{folder}/{path}".startswith(f"./{MANIFEST}"):
                self.stamp(f"{folder}/{path}")

    # The moves

    def add(self):
        self.write(path := self.free_path(), content := self.content())
        self.say(f"add {len(content)} bytes as", path)

    def delete(self):
        self.say("rm", path := self.any_file())
        (self.root / path).unlink()

    def edit(self):
        self.write(path := self.any_file(), content := self.content())
        self.say(f"edit, to {len(content)} bytes,", path)

    def edit_keeping_size(self):
        self.say("edit, keeping its size,", path := self.any_file(least=8))
        self.write(path, self.noise.randbytes(len(self.read(path))))

    def edit_keeping_mtime(self):
        self.say("edit, keeping its mtime,", path := self.any_file())
        self.write(path, self.noise.randbytes(len(self.read(path)) + 11), self.mtime(path))

    def touch(self, path=None):
        self.say("touch", path := path or self.any_file())
        self.stamp(path)

    def chmod(self):
        self.say("chmod", path := self.any_file())
        (self.root / path).chmod((self.root / path).stat().st_mode ^ 0o040)

    def rot(self, path=None):
        self.say("rot", path := path or self.any_file(least=8))
        content = bytearray(self.read(path))
        at = self.noise.randrange(len(content) // 8) * 8
        content[at : at + 8] = self.noise.randbytes(8)
        self.decay(path, bytes(content))
        return path

    def ruin(self):
        self.say("rot all of", path := self.any_file(least=8))
        self.decay(path, self.noise.randbytes(len(self.read(path))))

    def cut(self):
        content = self.read(path := self.any_file(least=8))
        size = self.noise.randrange(0, len(content), SECTOR)
        self.say(f"cut to {size} bytes", path)
        self.decay(path, content[:size])

    def rot_and_touch(self):
        self.touch(self.rot())

    def rot_and_move(self):
        path = self.rot()
        self.rename(path, self.free_path())

    def move(self):
        self.rename(self.any_file(), self.free_path())

    def move_over(self):
        self.rename(self.any_file(), self.any_file())

    def swap(self):
        one = self.any_file()
        near = [path for path in self.names()[0] if dirname(path) == dirname(one)]
        other = self.noise.choice([self.any_file(), self.noise.choice(near)])
        if one != other:
            self.say("swap", one, other)
            for old, new in ((one, "aside"), (other, one), ("aside", other)):
                os.rename(self.root / old, self.root / new)

    def renumber(self):
        """Each file of a folder takes the next one's name."""
        folder = dirname(self.any_file())
        paths = [path for path in self.names()[0] if dirname(path) == folder]
        paths.append(f"{folder}/new{next(self.serial)}")
        for old, new in reversed(list(itertools.pairwise(paths))):
            self.rename(old, new)

    def link(self):
        self.say("ln", old := self.any_file(), new := self.free_path())
        os.link(self.root / old, self.root / new)

    def copy(self):
        old, new, keep = self.any_file(), self.free_path(), self.noise.random() < 0.5
        self.say("cp -p" if keep else "cp", old, new)
        self.write(new, self.read(old), self.mtime(old) if keep else None)

    def move_folder(self):
        if (self.root / (old := self.any_folder())).is_dir():
            self.rename(old, self.free_path(outside=old))

    def copy_folder(self):
        if (self.root / (old := self.any_folder())).is_dir() and len(self.names()[0]) < 30:
            new, keep = self.free_path(outside=old), self.noise.random() < 0.5
            self.say("cp -a" if keep else "cp -r", old, new)
            shutil.copytree(self.root / old, self.root / new)
            if not keep:
                self.restamp(new)

    def lose_mtimes(self):
        """As when a folder is copied by `cp -r`, perhaps badly, and the original is removed."""
        folder = dirname(path := self.any_file(least=8))
        if self.noise.random() < 0.7:
            self.rot(path)
        self.say("touch all in", folder)
        self.restamp(folder)
        if basename(folder) not in TOPS and self.noise.random() < 0.4:
            self.rename(folder, self.free_path(outside=folder))

    def retype(self):
        """A folder takes a file's place, or a file a folder's."""
        path = self.noise.choice([self.any_file(), self.any_folder()])
        self.say("change the type of", path)
        if (self.root / path).is_file():
            (self.root / path).unlink()
            path += "/a"
        else:
            shutil.rmtree(self.root / path, ignore_errors=True)
        self.write(path, self.content())


MOVES = {
    Tree.add: 3,
    Tree.delete: 2,
    Tree.edit: 4,
    Tree.edit_keeping_size: 2,
    Tree.edit_keeping_mtime: 1,
    Tree.touch: 4,
    Tree.chmod: 1,
    Tree.rot: 7,
    Tree.ruin: 1,
    Tree.cut: 2,
    Tree.rot_and_touch: 2,
    Tree.rot_and_move: 2,
    Tree.move: 3,
    Tree.move_over: 1,
    Tree.swap: 3,
    Tree.renumber: 2,
    Tree.link: 3,
    Tree.copy: 3,
    Tree.move_folder: 2,
    Tree.copy_folder: 2,
    Tree.lose_mtimes: 2,
    Tree.retype: 0.5,
}
