"""Kernels against other libraries on one core, through the peer_kernels driver."""

from collections.abc import Sequence
from statistics import median

from .commands import Command, Words
from .race import median_ratio
from .results import Absent, Figure
from .setting import Setting

IPSEC_MB = [f"ipsec-mb/{isa}" for isa in ("sse", "sse-shani", "avx", "avx2", "avx512")]
IN_CACHE = "256K"
WITHOUT_SHANI = ":~0x20000000"
WITHOUT_SHANI_OR_AVX = "~0x1000000000000000:~0x20000020"


def best_of(names: Sequence[str], driver_output: str) -> tuple[str, list[float]]:
    """Of the named contenders, the one with the highest median speed, and its speeds."""
    speeds: dict[str, list[float]] = {}
    why_absent = "this build has no such kernel for this CPU"
    for line in driver_output.splitlines():
        name, kind, *fields = line.split("\t")
        if name in names and kind == "speeds":
            speeds[name] = [float(field) for field in fields]
        elif name in names:
            why_absent = fields[0].partition(";")[0]
    if not speeds:
        raise Absent(why_absent)
    best = max(speeds, key=lambda name: median(speeds[name]))
    return best.partition(":")[2], speeds[best]


def duel(
    setting: Setting,
    algorithm: str,
    ours: Sequence[str],
    theirs: Sequence[str],
    workload: str = IN_CACHE,
    openssl_mask: str = "",
    their_algorithm: str = "",
) -> Figure:
    """The best of `ours` against the best of `theirs`."""
    driver = setting.build / "peer_kernels"
    if not driver.exists():
        raise Absent("the driver needs the libraries of libipsec-mb, OpenSSL 3 and rhash")
    ours = [f"{algorithm}:{name}" for name in ours]
    theirs = [f"{their_algorithm or algorithm}:{name}" for name in theirs]
    budget = setting.budget(0.2 * (len(ours) + len(theirs)))
    words: Words = (driver, budget, workload, *ours, *theirs)
    environment = {"OPENSSL_ia32cap": openssl_mask} if openssl_mask else {}
    output = Command((words,), environment=environment).output()
    (our_name, our_speeds), (their_name, their_speeds) = (
        best_of(side, output) for side in (ours, theirs)
    )
    detail = (
        f"{our_name} {median(our_speeds) / 1e6:,.0f} MB/s against "
        f"{their_algorithm or their_name} {median(their_speeds) / 1e6:,.0f}"
    )
    return Figure(median_ratio(our_speeds, their_speeds), "x as fast", detail)
