"""A store with a millisecond of latency, against 64 processes that each wait for one file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from ..commands import Words, command, need_root
from ..peers import digests_in, require_same, tool
from ..race import race, time_ratio
from ..results import Absent, Case, Figure, at_most
from ..setting import Setting, Tree


@contextmanager
def far_tree(setting: Setting) -> Iterator[Tree]:
    program = setting.build / "tests/slow_fs"
    if not program.exists():
        raise Absent("slow_fs is not built; run scripts/test once")
    need_root("mounting")
    place = setting.scratch / "far"
    place.mkdir(exist_ok=True)
    mount = command(program, setting.warm_tree("small-4k").path, place)
    replace(mount, environment={"DELAY_US": "1000"}).seconds()
    try:
        yield Tree(place)
    finally:
        command("umount", place).seconds()


def against_many_processes(setting: Setting, verb: str) -> Figure:
    with far_tree(setting) as tree:
        manifest = setting.manifest_of(tree)
        theirs = tree.spread(tool("rhash"), 64, 16)
        recorded = digests_in(manifest.read_text().partition("\n")[2])
        require_same(recorded, digests_in(theirs.output()), "rhash")
        words: Words = (verb, "." if verb in ("sum", "dedup") else manifest)
        times = race({"fhash": setting.fhash(*words, tree=tree), "rhash": theirs}, setting.effort())
    return time_ratio(times["fhash"], times["rhash"])


def cases(setting: Setting) -> Iterator[Case]:
    for verb in ("sum", "verify", "update", "dedup"):
        measure = partial(against_many_processes, setting, verb)
        yield Case(f"`{verb}`", "`xargs -P64 rhash`", at_most(1), measure)
