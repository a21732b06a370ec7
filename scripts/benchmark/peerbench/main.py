"""Time fhash against its peers, and report median ratios.

Installs the peers from Debian (and fclones from conda-forge, given micromamba), builds fhash, makes
the trees, and checks that the contenders agree before it times them. Each group's results are kept
in build/benchmark, so groups can be run one at a time. The cold group drops the whole machine's
caches, and the scale group needs about 24 GB of disk.

Exits with 1 if a contender failed or disagreed. A missed target is a result, not an error.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from . import chart, install, machine, report
from .groups import GROUPS
from .results import Absent, Failed, GroupResult
from .setting import PROJECT, Setting

BUILD = PROJECT / "build"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)} (default: all)")
    add("--corpus", type=Path, metavar="DIR", help="where the trees are (default: build/corpus)")
    add("--write", action="store_true", help="update docs/performance.md and its chart")
    add("--saved", action="store_true", help="measure nothing; report the saved results")
    add("--quick", action="store_true", help="try the cases once on tiny trees; never for docs")
    add("--no-install", action="store_true", help="make do with the peers that are here")
    args = parser.parse_intermixed_args()
    if unknown := [name for name in args.groups if name not in GROUPS]:
        parser.error(f"no group is called {unknown[0]}; there are {', '.join(GROUPS)}")
    if args.quick and (args.write or args.corpus):
        parser.error("--quick goes with neither --write nor --corpus")
    if args.saved and args.groups:
        parser.error("--saved reports every group that was saved")
    return args


def run_group(name: str, setting: Setting) -> GroupResult:
    title, cases = GROUPS[name]
    print(f"\n{title}", flush=True)
    rows = []
    for case in cases(setting):
        row = case.run()
        against = row.peer and f", against {row.peer}"
        verdict = row.verdict and f" ({row.target}: {row.verdict})"
        print(f"  {row.work}{against}\n      {row.measured}{verdict}; {row.detail}", flush=True)
        rows.append(row)
    return GroupResult(title, machine.describe(setting), rows)


def measure(args: argparse.Namespace, results: Path) -> None:
    os.environ["PATH"] += f":/usr/sbin:/sbin:{BUILD / 'fclones/bin'}"
    if not args.no_install:
        install.install_peers(BUILD / "fclones")
    install.build(BUILD / "release")
    corpus = (args.corpus or (results if args.quick else BUILD) / "corpus").resolve()
    corpus.mkdir(parents=True, exist_ok=True)
    for name in args.groups or GROUPS:
        with tempfile.TemporaryDirectory(dir=results) as scratch:
            setting = Setting(BUILD / "release", corpus, Path(scratch), args.quick)
            run_group(name, setting).save(results / f"{name}.json")


def publish(groups: list[GroupResult], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    page = folder / "performance.md"
    old = page.read_text() if page.exists() else f"# Performance\n\n{report.BEGIN}\n{report.END}\n"
    page.write_text(report.splice(old, report.markdown(groups)))
    for group in groups:
        if speeds := chart.speeds_in(group.rows):
            page.with_suffix(".svg").write_text(chart.svg(speeds, group.machine["CPU"]))
    print(f"Wrote {os.path.relpath(page)}")


def report_saved(results: Path, to_docs: bool) -> None:
    paths = {name: results / f"{name}.json" for name in GROUPS}
    saved = {name: GroupResult.load(path) for name, path in paths.items() if path.exists()}
    if not saved:
        raise Failed("no results have been saved")
    groups = list(saved.values())
    print(f"\n{report.tally(groups)}")
    publish(groups, results)
    if failed := [name for name in saved if any(row.failed for row in saved[name].rows)]:
        raise Failed(f"cases failed in: {', '.join(failed)}")
    if to_docs:
        if lacking := [name for name in GROUPS if name not in saved]:
            print(f"Never run, and so left out: {', '.join(lacking)}")
        publish(groups, PROJECT / "docs")


def main() -> int:
    args = parse_arguments()
    results = BUILD / ("benchmark-quick" if args.quick else "benchmark")
    results.mkdir(parents=True, exist_ok=True)
    try:
        if not args.saved:
            measure(args, results)
        report_saved(results, args.write)
    except (Absent, Failed, ValueError) as problem:
        print(f"benchmark: {problem}", file=sys.stderr)
        return 1
    return 0
