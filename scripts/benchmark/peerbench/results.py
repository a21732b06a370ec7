"""Cases, what comes of measuring them, and keeping that as JSON."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path


class Absent(Exception):
    """This machine lacks what a case needs. The message goes into the report."""


class Failed(Exception):
    """A contender failed or gave another answer. No report is written with such a row."""


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str  # "x as fast", "x the time", "%" or " MiB"
    detail: str = ""
    bars: dict[str, float] = field(default_factory=dict)  # for the chart: bytes per second

    def __str__(self) -> str:
        return f"{self.value:.{2 if self.unit.startswith('x') else 1}f}{self.unit}"


@dataclass(frozen=True)
class Target:
    bound: float
    is_floor: bool

    def met_by(self, value: float) -> bool:
        return value >= self.bound if self.is_floor else value <= self.bound

    def __str__(self) -> str:
        return f"{'≥' if self.is_floor else '≤'} {self.bound:.3g}"


def at_least(bound: float) -> Target:
    return Target(bound, is_floor=True)


def at_most(bound: float) -> Target:
    return Target(bound, is_floor=False)


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    target: Target | None
    figure: Figure | None
    why_not: str = ""
    failed: bool = False

    @property
    def verdict(self) -> str:
        if self.figure is None or self.target is None:
            return ""
        return "met" if self.target.met_by(self.figure.value) else "not met"

    @property
    def measured(self) -> str:
        return str(self.figure or ("failed" if self.failed else "not measured"))

    @property
    def detail(self) -> str:
        return self.figure.detail if self.figure else self.why_not


@dataclass(frozen=True)
class Case:
    work: str
    peer: str
    target: Target | None
    measure: Callable[[], Figure]

    def run(self) -> Row:
        try:
            return Row(self.work, self.peer, self.target, self.measure())
        except (Absent, Failed) as why:
            return Row(self.work, self.peer, self.target, None, str(why), isinstance(why, Failed))


@dataclass(frozen=True)
class GroupResult:
    title: str
    machine: dict[str, str]
    rows: list[Row]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "GroupResult":
        saved = json.loads(path.read_text())
        for row in saved["rows"]:
            row["target"] = row["target"] and Target(**row["target"])
            row["figure"] = row["figure"] and Figure(**row["figure"])
        return GroupResult(saved["title"], saved["machine"], [Row(**row) for row in saved["rows"]])
