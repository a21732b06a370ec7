"""`fhash dedup`: whole files, chunks, and the space that reflinks give back."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..commands import Words, command, need, need_root
from ..peers import require_same
from ..race import fastest, race, speedup, time_ratio
from ..results import Absent, Case, Failed, Figure, at_least, at_most
from ..setting import Setting, Tree

FINDERS = {
    "jdupes": ("jdupes", "--recurse", "--quiet", "."),
    "fclones": ("fclones", "group", "--format", "fdupes", "."),
}
SMALLEST_XFS = 512 << 20


def in_order(tree: Tree, groups: Iterable[Iterable[str]]) -> list[list[Path]]:
    return sorted(sorted((tree.path / path).resolve() for path in group) for group in groups)


def whole_files(setting: Setting, peers: list[str]) -> Figure:
    need(*peers)
    tree = setting.warm_tree("dups")
    groups = setting.report("dedup", ".", tree=tree)["groups"]
    contenders = {"fhash": setting.fhash("dedup", ".", "--json", tree=tree)}
    for peer in peers:
        contenders[peer] = tree.command(*FINDERS[peer])
        paragraphs = contenders[peer].output().strip().split("\n\n")
        require_same(
            in_order(tree, (group["paths"] for group in groups)),
            in_order(tree, (paragraph.splitlines() for paragraph in paragraphs)),
            peer,
        )
    times = race(contenders, setting.effort())
    ours = times.pop("fhash")
    return speedup(ours, times[fastest(times)], fastest(times))


def count_by_brute_force(tree: Tree) -> dict[str, int]:
    lengths: dict[bytes, int] = {}
    chunks = 0
    for path in tree.path.iterdir():
        with path.open("rb") as file:
            while chunk := file.read(4096):
                lengths[hashlib.sha256(chunk).digest()] = len(chunk)
                chunks += 1
    return {"chunks": chunks, "unique_chunks": len(lengths), "unique_bytes": sum(lengths.values())}


def chunks(setting: Setting, chunking: str) -> Figure:
    images, large = setting.warm_tree("images"), setting.warm_tree("large")
    words = ("dedup", "--chunk", chunking, ".")
    (found,) = setting.report(*words, tree=images)["chunkings"]
    expected = count_by_brute_force(images) if chunking == "4K" else {}
    require_same(
        [found["unique_bytes"] + found["duplicate_bytes"], *(found[key] for key in expected)],
        [images.size, *expected.values()],
        "a brute-force count",
    )
    contenders = {
        "dedup": setting.fhash(*words, tree=images),
        "sum": setting.fhash("sum", ".", tree=large),
    }
    times = race(contenders, setting.effort())
    return time_ratio(times["dedup"], times["sum"])


def second_run(setting: Setting, name: str, *options: str) -> Figure:
    tree = setting.warm_tree(name)
    words = ("dedup", *options, ".")
    empty, filled = setting.scratch / "empty.cache", setting.scratch / "filled.cache"
    filled.unlink(missing_ok=True)
    expected = setting.report(*words, tree=tree)
    for _ in range(2):
        found = setting.report(*words, "--cache", filled, tree=tree)
        require_same([found], [expected], "itself without a cache")
    again: Words = (setting.build / "fhash", *words, "--cache", filled)
    summary = subprocess.run(again, cwd=tree.path, capture_output=True, check=False).stderr
    if b"fhash: OK: " not in summary or b" read in " in summary:
        raise Failed(f"the second run read content: {os.fsdecode(summary).strip()}")
    contenders = {
        "first": setting.fhash(*words, "--cache", empty, "--json", tree=tree),
        "second": setting.fhash(*words, "--cache", filled, "--json", tree=tree),
    }
    times = race(contenders, setting.effort(), before=lambda: empty.unlink(missing_ok=True))
    return time_ratio(times["second"], times["first"])


def many_files_memory(setting: Setting) -> Figure:
    tree = setting.warm_tree("tiny-1m")
    limit = ("--memory", "64M")
    spilled, whole = (setting.report("dedup", ".", *words, tree=tree) for words in (limit, ()))
    require_same([spilled], [whole], "itself without a limit")
    run = setting.fhash("dedup", ".", "--json", *limit, tree=tree)
    # /tmp may itself be memory.
    return replace(run, environment={"TMPDIR": str(setting.scratch)}).peak_memory()


@contextmanager
def mounted(image: Path) -> Iterator[Path]:
    folder = image.with_suffix("")
    folder.mkdir(exist_ok=True)
    try:
        command("mount", "-o", "loop", image, folder).seconds()
    except Failed as failure:
        raise Absent("an XFS image cannot be mounted here") from failure
    try:
        yield folder
    finally:
        command("umount", folder).seconds()


def reflink_share(setting: Setting) -> Figure:
    need_root("mounting an XFS image")
    images = setting.tree("images")
    image = setting.scratch / "xfs.img"
    image.touch()
    os.truncate(image, SMALLEST_XFS + images.size)
    command("mkfs.xfs", "-q", "-m", "reflink=1", image).seconds()
    # Unmounting between the steps settles what XFS preallocates or frees in the background.
    with mounted(image) as folder:
        copy = Tree(Path(shutil.copytree(images.path, folder / "images")))
    with mounted(image) as folder:
        used = shutil.disk_usage(folder).used
        (found,) = setting.report("dedup", "--chunk", "4K", ".", tree=copy)["chunkings"]
        setting.fhash("dedup", "--chunk", "4K", "--apply", "reflink", ".", tree=copy).seconds()
    with mounted(image) as folder:
        freed = used - shutil.disk_usage(folder).used
        command("diff", "--recursive", "--brief", images.path, copy.path).seconds()
    promised = found["reclaimable_bytes"]
    if promised == 0:
        raise Failed("fhash found nothing to reclaim")
    return Figure(100 * freed / promised, "%", f"{freed / 1e6:,.1f} MB of {promised / 1e6:,.1f}")


def cases(setting: Setting) -> Iterator[Case]:
    # Where fclones cannot be had, the second row still has something to say.
    for peers, name, target in [
        (["jdupes", "fclones"], "the faster of jdupes and fclones", at_least(1.6)),
        (["jdupes"], "jdupes", None),
    ]:
        yield Case("`dups`, whole files", name, target, partial(whole_files, setting, peers))
    for chunking, limit in [("4K", 1.5), ("cdc:16K", 3)]:
        yield Case(
            f"`images`, `--chunk {chunking}`",
            "`fhash sum` on `large`",
            at_most(limit),
            partial(chunks, setting, chunking),
        )
    for work, limit, measure in [
        ("`dups`", 0.25, partial(second_run, setting, "dups")),
        ("`images`, `--chunk 4K`", 0.5, partial(second_run, setting, "images", "--chunk", "4K")),
    ]:
        yield Case(f"{work}, a second run with `--cache`", "the first run", at_most(limit), measure)
    yield Case(
        "1,000,000 tiny files, `--memory 64M`, peak memory",
        "",
        at_most(192),
        partial(many_files_memory, setting),
    )
    yield Case(
        "`images` on XFS, `--chunk 4K --apply reflink`, space freed",
        "`reclaimable_bytes`",
        at_least(98),
        partial(reflink_share, setting),
    )
