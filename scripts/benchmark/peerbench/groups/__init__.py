"""The groups of cases, in the order of the report."""

from collections.abc import Callable, Iterator

from ..results import Case
from ..setting import Setting
from . import cold, dedup, family, far, healing, integrity, kernels, moving, scale, trees

GROUPS: dict[str, tuple[str, Callable[[Setting], Iterator[Case]]]] = {
    "trees": ("SHA-256 of trees, warm cache", trees.cases),
    "cold": ("SHA-256 of trees, cold cache", cold.cases),
    "far": ("4,000 small files, 1 ms away", far.cases),
    "kernels": ("SHA-256 kernels, one core", kernels.cases),
    "integrity": ("Verifying and updating", integrity.cases),
    "healing": ("Parity and repair", healing.cases),
    "moving": ("Tar files and copies", moving.cases),
    "dedup": ("Deduplication", dedup.cases),
    "family": ("The other algorithms", family.cases),
    "scale": ("Scale", scale.cases),
}
