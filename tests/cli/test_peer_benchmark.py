"""The peer benchmark's logic, on made-up times, and the trees that it runs on."""

import hashlib
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import FHASH, PROJECT, make_tree, needs, run

sys.path.insert(0, str(PROJECT / "scripts/benchmark"))

from peerbench import chart, main, peers, report
from peerbench.commands import Command, command
from peerbench.duels import best_of
from peerbench.race import ONCE, Effort, race, speedup, time_ratio
from peerbench.results import Absent, Case, Failed, Figure, GroupResult, Row, at_least, at_most
from peerbench.setting import Setting, Tree

MACHINE = {"CPU": "Abacus <8 rods>"}


@dataclass
class Steady:
    name: str
    time: float
    log: list

    def seconds(self):
        self.log.append(self.name)
        return self.time


def row(value, target, work="`small`", bars=None):
    return Row(work, "peer", target, Figure(value, "x as fast", "", bars or {}))


def test_contenders_take_turns_and_a_slow_one_stops_early():
    log = []
    contenders = {"a": Steady("a", 1, log), "b": Steady("b", 9, log)}
    times = race(contenders, Effort(least=2, most=4, seconds=5), before=lambda: log.append("."))
    assert times == {"a": [1] * 4, "b": [9] * 2}
    assert "".join(log) == ".a.b.b.a.a.a"


def test_ratios_are_medians_of_rounds_and_point_the_right_way():
    ours, theirs = [1, 10, 4, 99], [2, 20, 100]
    assert speedup(ours, theirs).value == 2
    assert time_ratio(ours, theirs).value == 0.5


def test_batch_sizes_begin_with_an_equal_share():
    assert peers.batch_sizes(350, 2) == [175, 44, 6]
    assert peers.batch_sizes(1, 64) == [1]
    assert peers.batch_sizes(10**7, 2) == [peers.LARGEST_BATCH]


def test_the_best_contender_is_taken_from_the_driver_and_an_absent_one_explained():
    output = "h:a\tspeeds\t1\t9\t2\nh:b\tspeeds\t3\t3\t3\nh:c\tabsent\tthis CPU lacks c\n"
    assert best_of(["h:a", "h:b", "h:c"], output) == ("b", [3, 3, 3])
    with pytest.raises(Absent, match="this CPU lacks c"):
        best_of(["h:c"], output)


def test_an_absent_peer_is_not_measured_and_a_failing_one_fails():
    absent = Case("work", "", at_least(1), command("no-such-peer").output).run()
    assert (absent.measured, absent.verdict) == ("not measured", "")
    assert absent.detail == "no-such-peer is not installed"
    assert Case("work", "", None, Command((("false",), ("cat",))).output).run().failed


def test_peers_are_timed_only_if_their_digests_agree(tmp_path, monkeypatch):
    tree = Tree(make_tree(tmp_path / "tree", {"a": "1", "b/back\\slash": "2", "c d": ""}))
    setting = Setting(Path(FHASH).parent, tmp_path, tmp_path, quick=True)
    ours, theirs = peers.race_sum(setting, tree, "sha256", ["sha256sum"], ONCE)
    assert [len(times) for times in (ours, *theirs.values())] == [1, 1]
    monkeypatch.setattr(peers, "race", lambda *_: pytest.fail("timed"))
    with pytest.raises(Failed, match="disagree"):
        peers.race_sum(setting, tree, "sha3-256", ["sha256sum"], ONCE)


@needs("time")
def test_peak_memory_is_the_childs_alone():
    ballast = b"x" * (64 << 20)
    hungry = command(sys.executable, "-c", f"b'x' * {len(ballast)}")
    assert command("true").peak_memory().value < 16 < 64 < hungry.peak_memory().value


def test_publishing_shows_losses_and_keeps_the_prose(tmp_path):
    page = tmp_path / "performance.md"
    page.write_text(f"Before.\n{report.BEGIN}\nstale\n{report.END}\nAfter.\n")
    rows = [
        row(2, at_least(2), bars={"fhash": 4e9, "rhash": 2e9}),
        row(2.5, at_most(2), bars={"fhash": 3e9, "b3sum": 1.2e9}),
        Row("`large`", "peer", at_least(1), None, "needs root"),
    ]
    GroupResult("Trees", MACHINE, rows).save(tmp_path / "trees.json")
    main.report_saved(tmp_path, to_docs=False)

    text = page.read_text()
    assert text.startswith("Before.\n") and text.endswith("\nAfter.\n") and "stale" not in text
    assert "| ≥ 2 | 2.00x as fast | met |" in text
    assert "| ≤ 2 | 2.50x as fast | **not met** |" in text
    assert "| not measured |  | needs root |" in text
    assert "3 targets: 1 met, 1 not met, 1 not measured" in text

    shapes = ElementTree.parse(tmp_path / "performance.svg").findall(".//{*}rect")
    widths = [float(shape.get("width")) for shape in shapes if float(shape.get("y")) >= chart.TOP]
    assert [width / widths[0] for width in widths] == [1, 0.5, 0.4]


def test_a_page_without_markers_is_refused():
    with pytest.raises(ValueError, match="needs the lines"):
        report.splice(f"{report.BEGIN}\nProse.\n", "results")


def test_failed_or_quick_results_never_reach_the_docs(tmp_path, monkeypatch):
    monkeypatch.setattr(main, "PROJECT", tmp_path)
    failure = Row("work", "", None, None, "disagree", failed=True)
    GroupResult("Trees", MACHINE, [failure]).save(tmp_path / "trees.json")
    with pytest.raises(Failed, match="trees"):
        main.report_saved(tmp_path, to_docs=True)
    assert not (tmp_path / "docs").exists()
    refusal = run(PROJECT / "scripts/benchmark/run", "--quick", "--write", code=2)
    assert "--quick goes with neither" in refusal.err


def test_a_seed_decides_the_trees():
    def digest_of(folder, seed):
        run(PROJECT / "scripts/make-corpus", folder, "small", "--shrink=1000", f"--seed={seed}")
        files = sorted(Path(folder, "small").rglob("*.c"))
        assert len(files) == 50
        return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()

    first = digest_of("a", 1)
    assert digest_of("b", 2) != first
    assert digest_of("b", 1) == first
