"""Many files, one wide folder, one huge file, and an index that outgrows its memory."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import median

from ..commands import Command, Words
from ..peers import digests_by, digests_in, race_sum, require_same, tool
from ..race import ONCE, Effort, fastest, race, speedup, time_ratio
from ..results import Case, Figure, at_most
from ..setting import MEMORY_TARGET, Setting, Tree, forget

VERBS = ("sum", "verify", "update")
CHECK_VALUE = re.compile(r',"check":"\w+"')
CHANGES = {
    "moved": ('"path":"', '"path":"x'),
    "touched": ('"mtime":"2', '"mtime":"1'),
    "added": ("(?s).+", '],"count":0}'),
}
EFFORT = Effort(2, 5, 6)
# Lets the allocator make as many arenas as on a host with 64 cores.
MANY_CORES = {"MALLOC_ARENA_MAX": "512"}


@dataclass(frozen=True)
class Collection:
    """A tree and its manifest, ready for each of the verbs."""

    setting: Setting
    name: str

    @cached_property
    def checked(self) -> tuple[Tree, Path]:
        tree = self.setting.warm_tree(self.name)
        manifest = self.setting.manifest_of(tree)
        theirs = digests_by(self.setting, tree, tool("openssl"))
        require_same(digests_in(manifest.read_text().partition("\n")[2]), theirs, "openssl")
        return tree, manifest

    def command(self, verb: str) -> Command:
        tree, manifest = self.checked
        if verb == "sum":
            return self.setting.fhash(verb, ".", "-o", manifest, tree=tree)
        return self.setting.fhash(verb, manifest)

    def peak_memory(self, verb: str) -> Figure:
        return self.command(verb).peak_memory()


def growth(few: Collection, many: Collection, verb: str) -> Figure:
    contenders = {"many": many.command(verb), "few": few.command(verb)}
    times = race(contenders, many.setting.effort(EFFORT))
    return time_ratio(times["many"], times["few"])


def huge_among_small(setting: Setting) -> Figure:
    ours, peers = race_sum(setting, setting.tree("mixed"), "sha256", ["openssl"], ONCE)
    return speedup(ours, peers[fastest(peers)])


def huge_first(setting: Setting) -> Figure:
    """The output of the small files has to wait for that of the huge one."""
    huge = setting.warm_tree("mixed").path / "010/disk.img"
    folders = sorted(setting.warm_tree("tiny-1m").path.iterdir())
    small = folders[: (len(folders) + 1) // 2]
    operands = {"both": [huge, *small], "huge": [huge], "small": small}
    contenders = {name: setting.fhash("sum", *paths) for name, paths in operands.items()}
    times = race(contenders, setting.effort(EFFORT))
    return time_ratio(times["both"], max(times["huge"], times["small"], key=median))


def huge_memory(setting: Setting) -> Figure:
    return setting.fhash("sum", ".", tree=setting.warm_tree("mixed")).peak_memory()


def many_jobs_memory(setting: Setting, name: str, verb: str) -> Figure:
    tree = setting.warm_tree(name)
    operand = setting.manifest_of(tree) if verb == "verify" else "."
    run = setting.fhash(verb, operand, "-j64", tree=tree)
    return replace(run, environment=MANY_CORES).peak_memory()


def all_changed_memory(collection: Collection, verb: str, change: str, *options: str) -> Figure:
    """Of a manifest that has been edited so that every file seems to have changed."""
    _, manifest = collection.checked
    scratch = collection.setting.scratch
    edited, state = scratch / "edited.json", scratch / "edited.state"
    header, _, entries = manifest.read_text().partition("\n")
    pattern, replacement = CHANGES[change]
    forget(edited)
    edited.write_text(header + "\n" + re.sub(pattern, replacement, CHECK_VALUE.sub("", entries)))
    state.unlink(missing_ok=True)
    words: Words = ("update", edited, "--no-history")
    if verb == "scrub":
        words = ("verify", edited, "--state", state, "--ignore", "moved")
    run = collection.setting.fhash(*words, *options)
    return replace(run, environment={"TMPDIR": str(scratch), **MANY_CORES}).peak_memory()


def spilled_index(setting: Setting) -> Figure:
    tree = setting.warm_tree("blocks")
    words = ("dedup", "--chunk", "4K", ".")
    limit = ("--memory", "64M")
    (spilled,), (whole,) = (setting.report(*words, *m, tree=tree)["chunkings"] for m in (limit, ()))
    require_same([spilled], [whole], "itself without a limit")
    require_same([spilled["duplicate_bytes"]], [tree.size // 5], "the making of the tree")
    # /tmp may itself be memory.
    on_disk = {"TMPDIR": str(setting.scratch)}
    return replace(setting.fhash(*words, *limit, tree=tree), environment=on_disk).peak_memory()


def cases(setting: Setting) -> Iterator[Case]:
    few, many, flat = (Collection(setting, name) for name in ("tiny-100k", "tiny-1m", "flat-1m"))
    for verb in VERBS:
        work = f"`{verb}`, 1,000,000 tiny files"
        yield Case(work, "100,000 such files", at_most(12), partial(growth, few, many, verb))
        yield Case(f"{work}, peak memory", "", MEMORY_TARGET, partial(many.peak_memory, verb))
    for verb in VERBS:
        work = f"`{verb}`, 1,000,000 files in one folder, peak memory"
        yield Case(work, "", MEMORY_TARGET, partial(flat.peak_memory, verb))
    for verb, change in (*(("update", change) for change in CHANGES), ("scrub", "moved")):
        work = f"{verb} of 1,000,000 tiny files that were all {change}, peak memory"
        yield Case(work, "", MEMORY_TARGET, partial(all_changed_memory, many, verb, change))
    work = "`update -j64` of 1,000,000 tiny files that were all moved, peak memory"
    yield Case(
        work, "", MEMORY_TARGET, partial(all_changed_memory, many, "update", "moved", "-j64")
    )
    for verb, name in (("sum", "dups"), ("sum", "tiny-1m"), ("verify", "tiny-1m")):
        work = f"`{verb} -j64` of `{name}`, peak memory"
        yield Case(work, "", MEMORY_TARGET, partial(many_jobs_memory, setting, name, verb))
    work = "`sum`, a 5 GiB file among 20,000 tiny ones"
    yield Case(work, "`openssl dgst` on all cores", None, partial(huge_among_small, setting))
    yield Case(f"{work}, peak memory", "", MEMORY_TARGET, partial(huge_memory, setting))
    work = "`sum`, a 5 GiB file first, then 500,000 tiny ones"
    yield Case(work, "the longer of the two alone", at_most(1.15), partial(huge_first, setting))
    work = "`dedup --chunk 4K --memory 64M` on 10 GiB, peak memory"
    yield Case(work, "", at_most(192), partial(spilled_index, setting))
