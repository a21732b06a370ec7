"""`fhash sum` with nothing cached against the disk's limit, and a scrub against a cold verify."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..commands import need_root
from ..peers import digests_by, digests_in, require_same, tool
from ..race import Effort, race, time_ratio
from ..results import Absent, Case, Figure, at_most
from ..setting import Setting

EFFORT = Effort(3, 7, 4)


def drop_caches() -> None:
    os.sync()
    try:
        Path("/proc/sys/vm/drop_caches").write_text("3")
    except OSError as error:
        raise Absent(f"the caches cannot be dropped: {error.strerror}") from error


def against_the_disk(setting: Setting, name: str) -> Figure:
    need_root("dropping the caches")
    tree = setting.tree(name)
    ours = setting.fhash("sum", ".", tree=tree)
    drop_caches()
    require_same(digests_in(ours.output()), digests_by(setting, tree, tool("openssl")), "openssl")
    times = race({"fhash": ours, "cat": tree.parallel_cats()}, setting.effort(EFFORT), drop_caches)
    return time_ratio(times["fhash"], times["cat"])


def against_a_cold_verify(setting: Setting, name: str, is_scrub: bool) -> Figure:
    need_root("dropping the caches")
    manifest = setting.manifest_of(setting.tree(name))
    options = ("--state", setting.scratch / f"{name}.state") if is_scrub else ("--no-cache",)
    contenders = {
        "direct": setting.fhash("verify", manifest, *options),
        "cold": setting.fhash("verify", manifest),
    }
    times = race(contenders, setting.effort(EFFORT), drop_caches)
    return time_ratio(times["direct"], times["cold"])


def cases(setting: Setting) -> Iterator[Case]:
    for name in ("small", "large"):
        measure = partial(against_the_disk, setting, name)
        yield Case(f"`{name}`", "16 parallel `cat`s", at_most(1.25), measure)
    for name in ("small", "large", "one"):
        for work, is_scrub in (("A scrub", True), ("`verify --no-cache`", False)):
            measure = partial(against_a_cold_verify, setting, name, is_scrub)
            yield Case(f"{work} of `{name}`", "`verify`", at_most(1.3), measure)
