"""Timing contenders in turn, and the ratios between them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Protocol

from .commands import duration
from .results import Figure

Times = list[float]  # one for each round


class Timed(Protocol):
    def seconds(self) -> float: ...


@dataclass(frozen=True)
class Effort:
    """A contender runs `least` times, and on until it has used `seconds` or run `most` times."""

    least: int
    most: int
    seconds: float

    def wants_more(self, times: Times) -> bool:
        return len(times) < self.least or (len(times) < self.most and sum(times) < self.seconds)


ONCE = Effort(1, 1, 0)
TRIAL = Effort(1, 3, 0.2)
USUAL = Effort(3, 15, 1.5)
MANY = Effort(101, 101, 0)


def race(
    contenders: Mapping[str, Timed], effort: Effort, before: Callable[[], object] = lambda: None
) -> dict[str, Times]:
    """`before` runs ahead of every single run, untimed."""
    times: dict[str, Times] = {name: [] for name in contenders}
    order = list(contenders)
    while order := [name for name in order if effort.wants_more(times[name])]:
        for name in order:
            before()
            times[name].append(contenders[name].seconds())
        order.reverse()  # so that none always follows the same rival
    return times


def median_ratio(above: Sequence[float], below: Sequence[float]) -> float:
    """Round by round, over the rounds that both ran: a slow spell then cancels out."""
    return median(a / b for a, b in zip(above, below, strict=False))


def fastest(times: Mapping[str, Times]) -> str:
    return min(times, key=lambda name: median(times[name]))


def _both(ours: Times, theirs: Times, peer: str) -> str:
    return f"{duration(median(ours))} against {duration(median(theirs))}" + (peer and f", {peer}")


def speedup(ours: Times, theirs: Times, peer: str = "") -> Figure:
    return Figure(median_ratio(theirs, ours), "x as fast", _both(ours, theirs, peer))


def time_ratio(ours: Times, theirs: Times) -> Figure:
    return Figure(median_ratio(ours, theirs), "x the time", _both(ours, theirs, ""))
