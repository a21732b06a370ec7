"""Seeded random trees and changes, against a simple model of what each command must say.

FHASH_THOROUGH=1 runs many more seeds.
"""

import collections
import hashlib
import itertools
import os
import random
import shutil
from dataclasses import dataclass, replace

import pytest

from harness import LONG_AGO, entries_of, fhash, write

SEEDS = range(1500 if os.environ.get("FHASH_THOROUGH") else 25)
NAMES = ["a", "a.b", "a-", "b", "c d", "é", "z\n"]  # around the slash in byte order


@dataclass(frozen=True)
class File:
    content: bytes
    mtime: int
    mode: int = 0o644


class Model:
    """A tree as a dict of files. Folders follow from their paths."""

    def __init__(self, seed):
        self.noise = random.Random(seed)
        self.clock = itertools.count(LONG_AGO)
        self.files = {"keep": File(b"so that the tree never looks unmounted", 1)}
        for _ in range(self.noise.randrange(5, 30)):
            self.add()

    def content(self):
        if self.noise.random() < 0.3:
            return self.noise.choice([b"", b"twin", b"twin" * 3000])
        return self.noise.randbytes(self.noise.choice([8, 9, 5000]))

    def free_path(self):
        while True:
            path = "/".join(self.noise.choices(NAMES, k=self.noise.randrange(1, 5)))
            if not any(
                f"{path}/".startswith(f"{other}/") or other.startswith(f"{path}/")
                for other in self.files
            ):
                return path
            if self.noise.random() < 0.05:
                return f"new{next(self.clock)}"

    def add(self):
        self.files[self.free_path()] = File(self.content(), next(self.clock))

    def change(self):
        self.add()
        path = self.noise.choice([path for path in self.files if path != "keep"])
        file = self.files[path]
        kind = self.noise.choice(
            ["delete", "edit", "touch", "rot", "chmod", "move", "move folder", "rot and move"]
        )
        if kind == "rot and move" and len(file.content) >= 8:
            file = replace(self.files.pop(path), content=self.noise.randbytes(len(file.content)))
            others = [other for other in self.files if other != "keep"]
            self.files[self.noise.choice([self.free_path(), self.noise.choice(others)])] = file
        elif kind == "delete":
            del self.files[path]
        elif kind == "edit":
            self.files[path] = replace(file, content=self.content(), mtime=next(self.clock))
        elif kind == "touch":
            self.files[path] = replace(file, mtime=next(self.clock))
        elif kind == "rot" and len(file.content) >= 8:
            self.files[path] = replace(file, content=self.noise.randbytes(len(file.content)))
        elif kind == "chmod":
            self.files[path] = replace(file, mode=0o600)
        elif kind == "move":
            self.files[self.free_path()] = self.files.pop(path)
        elif kind == "move folder":
            old, new = path.split("/")[0] + "/", self.free_path() + "/"
            self.files = {
                new + name[len(old) :] if name.startswith(old) else name: file
                for name, file in self.files.items()
            }

    def build(self):
        shutil.rmtree("t", ignore_errors=True)
        for path, file in self.files.items():
            write(f"t/{path}", file.content, file.mtime).chmod(file.mode)


def folders(files):
    return {path.rsplit("/", up)[0] for path in files for up in range(1, path.count("/") + 1)}


def check_verdicts(lines, old, new):
    said = {line["path"]: line for line in lines[:-1]}
    assert len(said) == len(lines) - 1, "one verdict for each path"
    # Each mtime is one file's alone, so it tells where a rotten file came from.
    origins = {file.mtime: path for path, file in old.items()}
    rotten = {
        path: origins[file.mtime]
        for path, file in new.items()
        if file.mtime in origins and old[origins[file.mtime]].content != file.content
    }
    for path, origin in rotten.items():
        assert (said[path]["status"], said[path].get("from", path)) == ("corrupt", origin)
    for path in (old.keys() & new.keys()) - rotten.keys():
        before, after = old[path], new[path]
        if before.content == after.content:
            expected = "ok" if before.mode == after.mode else "metadata"
        else:
            expected = "modified"
        assert said[path]["status"] == expected

    retyped = (old.keys() & folders(new)) | (new.keys() & folders(old)) - rotten.keys()
    assert all(said[path]["status"] == "modified" for path in retyped)
    gone = old.keys() - new.keys() - retyped - set(rotten.values())
    come = new.keys() - old.keys() - retyped - rotten.keys()
    moves = [(said[path]["from"], path) for path in come if said[path]["status"] == "moved"]
    assert all(
        source in gone and old[source].content == new[path].content for source, path in moves
    )
    assert len({source for source, _ in moves}) == len(moves)
    missing, added = gone - {source for source, _ in moves}, come - {path for _, path in moves}
    assert all(said[path]["status"] == "missing" for path in missing)
    assert all(said[path]["status"] == "added" for path in added)
    untraced = {old[path].content for path in missing} & {new[path].content for path in added}
    assert untraced <= {b""}, "only empty files can be alike by chance"


@pytest.mark.parametrize("seed", SEEDS)
def test_verify_diff_and_update_agree_with_the_model(seed):
    model = Model(seed)
    model.build()
    fhash("sum", "t", "-o", "old.json")
    old = dict(model.files)
    for _ in range(model.noise.randrange(1, 8)):
        model.change()
    model.build()
    new = model.files
    fhash("sum", "t", "-o", "new.json")

    verified = fhash("verify", "old.json", "--json", "-v", code=None)
    assert verified.code == (set(verified.verdicts.values()) != {"ok"})
    check_verdicts(verified.json_lines, old, new)
    compared = fhash("diff", "old.json", "new.json", "--json", "-v", code=verified.code)
    assert compared.verdicts == verified.verdicts
    on_disk = fhash("diff", "old.json", "t", "--json", "-v", code=verified.code)
    assert on_disk.json_lines[:-1] == verified.json_lines[:-1]

    # Each mtime is one file's alone, so a file that still has it must keep its recorded digest.
    recorded = {file.mtime: file.content for file in old.values()}
    updated = fhash("update", "old.json", "--json", code=None)
    unread = {path for path in old.keys() & new.keys() if old[path].mtime == new[path].mtime}
    for path in verified.verdicts.keys() - unread:
        assert updated.verdicts.get(path, "ok") == verified.verdicts[path]
    assert updated.code == ("corrupt" in updated.verdicts.values())
    entries = entries_of("old.json")
    assert entries.keys() == entries_of("new.json").keys()
    for path, file in new.items():
        assert (
            entries[path]["digest"]
            == hashlib.sha256(recorded.get(file.mtime, file.content)).hexdigest()
        )
    rotten = {
        path for path, file in new.items() if recorded.get(file.mtime, file.content) != file.content
    }
    after = fhash("verify", "old.json", "--json", code=int(bool(rotten)))
    assert after.verdicts == dict.fromkeys(rotten, "corrupt")


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 3])
def test_dedup_agrees_with_the_model(seed):
    model = Model(seed)
    model.build()
    files = {f"t/{path}": file.content for path, file in model.files.items() if file.content}
    copies = collections.defaultdict(list)
    for path, content in sorted(files.items()):
        copies[content].append(path)
    groups = fhash("dedup", "t", "--json").json["groups"]
    assert sorted(sorted(group["paths"]) for group in groups) == sorted(
        paths for paths in copies.values() if len(paths) > 1
    )

    chunks = [
        content[at : at + 4096] for content in files.values() for at in range(0, len(content), 4096)
    ]
    (counted,) = fhash("dedup", "t", "--chunk", "4K", "--json").json["chunkings"]
    assert (counted["chunks"], counted["unique_bytes"]) == (len(chunks), sum(map(len, set(chunks))))
