"""What parity costs to make, and a repair to carry out."""

import os
import shutil
from collections.abc import Iterator
from functools import partial

from ..commands import Command, command
from ..race import ONCE, Effort, race, speedup, time_ratio
from ..results import Case, Figure, at_most
from ..setting import Setting, Tree

SECTOR = 4096


def sum_with_parity(setting: Setting, tree: Tree) -> Command:
    return setting.fhash("sum", ".", "-o", setting.scratch / "p.json", "--parity", "2%", tree=tree)


def forget_parity(setting: Setting) -> None:
    for path in setting.scratch.glob("p.*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def against_sum(setting: Setting) -> Figure:
    tree = setting.warm_tree("large")
    plain = setting.fhash("sum", ".", "-o", setting.scratch / "p.json", tree=tree)
    contenders = {"parity": sum_with_parity(setting, tree), "plain": plain}
    times = race(contenders, setting.effort(Effort(9, 15, 4)), partial(forget_parity, setting))
    return time_ratio(times["parity"], times["plain"])


def against_par2(setting: Setting) -> Figure:
    tree = setting.warm_tree("large")
    options = ("-q", "-r2", "-R", "-B", tree.path, setting.scratch / "p.par2", tree.path)
    contenders = {"ours": sum_with_parity(setting, tree), "par2": command("par2", "c", *options)}
    times = race(contenders, ONCE, partial(forget_parity, setting))
    return speedup(times["ours"], times["par2"])


def parity_memory(setting: Setting) -> Figure:
    forget_parity(setting)
    return sum_with_parity(setting, setting.warm_tree("large")).peak_memory()


def repair_one_sector(setting: Setting) -> Figure:
    """With finding the damage, and writing and syncing the whole mended file."""
    tree = Tree(shutil.copytree(setting.tree("one").path, setting.scratch / "healing"))
    (file,) = (path for path in tree.path.rglob("*") if path.is_file())
    forget_parity(setting)
    sum_with_parity(setting, tree).seconds()

    copy = setting.scratch / "p.copy"

    def damage() -> None:
        copy.unlink(missing_ok=True)
        shutil.rmtree(setting.scratch / "p.json.fhash/damaged", ignore_errors=True)
        status = file.stat()
        with file.open("r+b") as content:
            content.seek(status.st_size // 2 // SECTOR * SECTOR)
            content.write(b"\xff" * SECTOR)
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
        os.sync()
        tree.warm()

    contenders = {
        "repair": setting.fhash("repair", setting.scratch / "p.json"),
        "copy": command("sh", "-c", 'cp --reflink=never "$0" "$1" && sync "$1"', file, copy),
    }
    try:
        times = race(contenders, setting.effort(Effort(5, 5, 0)), damage)
    finally:
        shutil.rmtree(tree.path)
        forget_parity(setting)
    return time_ratio(times["repair"], times["copy"])


def cases(setting: Setting) -> Iterator[Case]:
    work = "`sum --parity 2%` of `large`"
    yield Case(work, "`sum`", at_most(2.5), partial(against_sum, setting))
    yield Case(work, "`par2 create -r2`", None, partial(against_par2, setting))
    yield Case(f"{work}, peak memory", "", at_most(256), partial(parity_memory, setting))
    work = "`repair` of one sector of `one`, from parity"
    yield Case(work, "`cp` and `sync` of it", at_most(1.4), partial(repair_one_sector, setting))
