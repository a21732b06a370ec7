"""Many files, one wide folder, one huge file, and an index that outgrows its memory."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from ..commands import Command
from ..peers import digests_by, digests_in, race_sum, require_same, tool
from ..race import ONCE, Effort, fastest, race, speedup, time_ratio
from ..results import Case, Figure, at_most
from ..setting import MEMORY_TARGET, Setting, Tree

VERBS = ("sum", "verify", "update")
CHECK_VALUE = re.compile(r',"check":"\w+"')
EFFORT = Effort(2, 5, 6)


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


def huge_memory(setting: Setting) -> Figure:
    return setting.fhash("sum", ".", tree=setting.warm_tree("mixed")).peak_memory()


def many_jobs_memory(setting: Setting, name: str, verb: str) -> Figure:
    """With an arena of the allocator for each thread, as a host with 64 cores gives."""
    tree = setting.warm_tree(name)
    operand = setting.manifest_of(tree) if verb == "verify" else "."
    run = setting.fhash(verb, operand, "-j64", tree=tree)
    return replace(run, environment={"MALLOC_ARENA_MAX": "512"}).peak_memory()


def all_changed_memory(collection: Collection, old: str, new: str) -> Figure:
    """An update of a manifest in which `new` stands for each `old`."""
    _, manifest = collection.checked
    edited = manifest.with_name("edited.json")
    header, _, entries = manifest.read_text().partition("\n")
    edited.write_text(header + "\n" + CHECK_VALUE.sub("", entries).replace(old, new))
    run = collection.setting.fhash("update", edited, "--no-history")
    return replace(run, environment={"TMPDIR": str(collection.setting.scratch)}).peak_memory()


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
    for what, old, new in (
        ("moved", '"path":"', '"path":"x'),
        ("touched", '"mtime":"2', '"mtime":"1'),
    ):
        work = f"`update`, 1,000,000 tiny files that were all {what}, peak memory"
        yield Case(work, "", MEMORY_TARGET, partial(all_changed_memory, many, old, new))
    for verb, name in (("sum", "dups"), ("verify", "small")):
        work = f"`{verb} -j64` of `{name}`, peak memory"
        yield Case(work, "", MEMORY_TARGET, partial(many_jobs_memory, setting, name, verb))
    work = "`sum`, a 5 GiB file among 20,000 tiny ones"
    yield Case(work, "`openssl dgst` on all cores", None, partial(huge_among_small, setting))
    yield Case(f"{work}, peak memory", "", MEMORY_TARGET, partial(huge_memory, setting))
    work = "`dedup --chunk 4K --memory 64M` on 10 GiB, peak memory"
    yield Case(work, "", at_most(192), partial(spilled_index, setting))
