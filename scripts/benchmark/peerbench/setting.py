"""What every case is given: the programs, the trees, and how hard to try."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .commands import Command, Words, command
from .race import ONCE, USUAL, Effort
from .results import Failed, at_most

PROJECT = Path(__file__).resolve().parents[3]
WITH_BACKSLASH = ("-path", r"*\\*")
MEMORY_TARGET = at_most(128)
QUICK_SHRINK = 200


def forget(manifest: Path) -> None:
    """So that the next sum is a first one, and not an update."""
    manifest.unlink(missing_ok=True)
    shutil.rmtree(f"{manifest}.fhash", ignore_errors=True)


@dataclass(frozen=True)
class Tree:
    path: Path

    @cached_property
    def _census(self) -> tuple[int, int]:
        found = self.command("find", ".", "-type", "f", "-printf", "%D:%i %s\n").output()
        lines = found.splitlines()
        return len(lines), sum(int(line.split()[1]) for line in set(lines))

    @property
    def files(self) -> int:
        return self._census[0]

    @property
    def size(self) -> int:
        """Hard links count once."""
        return self._census[1]

    def command(self, *words: str | Path) -> Command:
        return command(*words, folder=self.path)

    @cached_property
    def _find_files(self) -> Words:
        """rhash cannot open a name with a backslash, and systemd has one. Peers are spared it."""
        awkward = self.command("find", ".", *WITH_BACKSLASH).output()
        return ("find", ".", "-type", "f", *(("!", *WITH_BACKSLASH) if awkward else ()), "-print0")

    def spread(self, tool: Words, jobs: int, batch: int) -> Command:
        """`tool` on every file, `batch` at a time in each of `jobs` processes."""
        xargs = ("xargs", "-0", f"-P{jobs}", f"-n{batch}", *tool)
        return Command((self._find_files, xargs), self.path)

    def parallel_cats(self) -> Command:
        return self.spread(("cat",), 16, min(max(self.files // 64, 1), 500))

    def warm(self) -> None:
        """For just before a case, since some systems drop idle pages within minutes."""
        self.parallel_cats().seconds()


@dataclass(frozen=True)
class Setting:
    build: Path
    corpus: Path
    scratch: Path
    quick: bool

    def effort(self, wanted: Effort = USUAL) -> Effort:
        return ONCE if self.quick else wanted

    def budget(self, seconds: float) -> str:
        """A duration for `fhash bench` and the kernel driver."""
        return f"{0.02 if self.quick else seconds}s"

    def fhash(self, *words: str | Path, tree: Tree | None = None) -> Command:
        return command(self.build / "fhash", *words, "-q", folder=tree.path if tree else None)

    def report(self, *words: str | Path, tree: Tree | None = None) -> Any:
        return json.loads(self.fhash(*words, "--json", tree=tree).output())

    @cached_property
    def info(self) -> Any:
        return self.report("info")

    @property
    def cores(self) -> int:
        return int(self.info["cpu"]["usable"])

    def kernels(self, algorithm: str) -> dict[str, int]:
        """The lanes of each kernel that this CPU can run."""
        (row,) = (row for row in self.info["algorithms"] if row["name"] == algorithm)
        return {k["name"]: k["lanes"] for k in row["kernels"] if k["supported"]}

    def kernel_speed(self, workload: str) -> float:
        """Of the best SHA-256 kernel on one core, in bytes a second."""
        bench = self.report("bench", "-a", "sha256", "--for", self.budget(0.7))
        return 1e6 * max(
            float(r["mb_per_second"]) for r in bench["results"] if r["workload"] == workload
        )

    def tree(self, name: str) -> Tree:
        """A folder by its absolute path, or a tree of the corpus, made if need be."""
        if name.startswith("/"):
            return Tree(Path(name))
        shrink = f"--shrink={QUICK_SHRINK if self.quick else 1}"
        maker: Words = (sys.executable, PROJECT / "scripts/make-corpus", self.corpus, name, shrink)
        if subprocess.run(maker, check=False).returncode != 0:
            raise Failed(f"make-corpus could not write {name}")
        os.sync()  # or the writing would go on during the timing
        return Tree(self.corpus / name)

    def warm_tree(self, name: str) -> Tree:
        tree = self.tree(name)
        tree.warm()
        return tree

    def manifest_of(self, tree: Tree, *options: str | Path) -> Path:
        manifest = self.scratch / f"{tree.path.name}.json"
        forget(manifest)
        self.fhash("sum", ".", "-o", manifest, *options, tree=tree).seconds()
        return manifest
