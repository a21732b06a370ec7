"""Data on the move: the members of a tar, and proven copies."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..commands import Command, command
from ..race import Effort, race, speedup, time_ratio
from ..results import Case, Failed, Figure, at_least, at_most
from ..setting import MEMORY_TARGET, Setting

COPY_EFFORT = Effort(5, 5, 0)


def tar_of_small(setting: Setting, compressor: str = "") -> Path:
    tar = setting.scratch / f"small.tar.{compressor}".removesuffix(".")
    if not tar.exists():
        options = (f"--{compressor}",) if compressor else ()
        setting.tree("small").command("tar", *options, "-cf", tar, ".").seconds()
        os.sync()
    command("cat", tar).seconds()
    return tar


def against_bsdtar(setting: Setting) -> Figure:
    tar = tar_of_small(setting)
    ours = setting.fhash("sum", f"{tar}/")
    theirs = command("bsdtar", "-cf", "-", "--format=mtree", "--options=!all,sha256", f"@{tar}")
    mtree = (word.partition("sha256digest=")[2] for word in theirs.output().split())
    if sorted(filter(None, mtree)) != sorted(line[:64] for line in ours.output().splitlines()):
        raise Failed("bsdtar gives other digests")
    times = race({"ours": ours, "bsdtar": theirs}, setting.effort(Effort(9, 15, 3)))
    return speedup(times["ours"], times["bsdtar"])


def against_decompressing(setting: Setting, compressor: str) -> Figure:
    tar = tar_of_small(setting, compressor)
    contenders = {"ours": setting.fhash("sum", f"{tar}/"), "peer": command(compressor, "-t", tar)}
    times = race(contenders, setting.effort(Effort(5, 15, 3)))
    return time_ratio(times["ours"], times["peer"])


def clear_copies(setting: Setting, name: str) -> None:
    for copy in ("a", "b"):
        shutil.rmtree(setting.scratch / copy, ignore_errors=True)
    os.sync()
    setting.tree(name).warm()


def our_copy(setting: Setting, name: str, *more: str | Path) -> Command:
    return setting.fhash("copy", setting.tree(name).path, "--to", setting.scratch / "a", *more)


def against_cp(setting: Setting, name: str) -> Figure:
    tree = setting.tree(name)
    script = 'cp -a --reflink=never "$0" "$1" && sync && "$2" verify -q --no-cache "$3" --root "$1"'
    words = (tree.path, setting.scratch / "a", setting.build / "fhash", setting.manifest_of(tree))
    contenders = {"ours": our_copy(setting, name), "cp": command("sh", "-c", script, *words)}
    times = race(contenders, setting.effort(COPY_EFFORT), partial(clear_copies, setting, name))
    return time_ratio(times["ours"], times["cp"])


def against_rclone(setting: Setting) -> Figure:
    command("rclone", "version").seconds()
    script = 'rclone --config "" copy "$0" "$1" && sync'
    theirs = command("sh", "-c", script, setting.tree("large").path, setting.scratch / "a")
    contenders = {"ours": our_copy(setting, "large"), "rclone": theirs}
    times = race(contenders, setting.effort(COPY_EFFORT), partial(clear_copies, setting, "large"))
    return speedup(times["ours"], times["rclone"])


def memory_of_two_copies(setting: Setting, name: str) -> Figure:
    clear_copies(setting, name)
    return our_copy(setting, name, "--to", setting.scratch / "b").peak_memory()


def cases(setting: Setting) -> Iterator[Case]:
    peer = "bsdtar's mtree with SHA-256"
    yield Case("`sum small.tar/`", peer, at_least(3), partial(against_bsdtar, setting))
    for suffix, tool in (("gz", "gzip"), ("zst", "zstd")):
        measure = partial(against_decompressing, setting, tool)
        yield Case(f"`sum small.tar.{suffix}/`", f"`{tool} -t`", at_most(1.2), measure)
    for name in ("large", "small"):
        peer = "`cp -a`, `sync` and `verify --no-cache`"
        yield Case(f"`copy` of `{name}`", peer, at_most(1), partial(against_cp, setting, name))
        work = f"`copy` of `{name}` to two folders, peak memory"
        yield Case(work, "", MEMORY_TARGET, partial(memory_of_two_copies, setting, name))
    peer = "`rclone copy` and `sync`"
    yield Case("`copy` of `large`", peer, at_least(1.5), partial(against_rclone, setting))
