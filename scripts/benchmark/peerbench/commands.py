"""Running a contender: for its output, its time or its peak memory."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from .results import Absent, Failed, Figure

Words = tuple[str | Path, ...]


def need(*programs: str | Path) -> None:
    for program in programs:
        if shutil.which(program) is None:
            raise Absent(f"{Path(program).name} is not installed")


def need_root(purpose: str) -> None:
    if os.geteuid() != 0:
        raise Absent(f"{purpose} needs root")


@dataclass(frozen=True)
class Command:
    """A pipeline. It runs without a shell, whose start would count against short runs."""

    stages: tuple[Words, ...]
    folder: Path | None = None
    environment: Mapping[str, str] = field(default_factory=dict)

    def seconds(self) -> float:
        return self._run(subprocess.DEVNULL)

    def output(self) -> str:
        with tempfile.TemporaryFile() as file:
            self._run(file)
            file.seek(0)
            return os.fsdecode(file.read())

    def peak_memory(self) -> Figure:
        """Of the last stage, with its mapped pages.

        A child's peak starts at the size of the process that forked it, so GNU time, which is
        small, stands between it and Python.
        """
        with tempfile.NamedTemporaryFile("r") as report:
            watched = ("time", "--format=%M", f"--output={report.name}", *self.stages[-1])
            seconds = replace(self, stages=(*self.stages[:-1], watched)).seconds()
            return Figure(int(report.read()) / 1024, " MiB", f"in {duration(seconds)}")

    def _run(self, output: int | IO[bytes]) -> float:
        need(*(words[0] for words in self.stages))
        environment = {**os.environ, **self.environment}
        processes: list[subprocess.Popen[bytes]] = []
        with tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            for words in self.stages:
                pipe = processes[-1].stdout if processes else None
                process = subprocess.Popen(
                    words,
                    stdin=pipe or subprocess.DEVNULL,
                    stdout=output if words is self.stages[-1] else subprocess.PIPE,
                    stderr=errors,
                    cwd=self.folder,
                    env=environment,
                )
                processes.append(process)
                if pipe:
                    pipe.close()
            codes = [process.wait() for process in processes]
            seconds = time.perf_counter() - start
            errors.seek(0)
            for words, code in zip(self.stages, codes, strict=True):
                if code != 0:
                    said = os.fsdecode(errors.read(300)).strip()
                    raise Failed(f"{Path(words[0]).name} exited with {code}: {said}")
        return seconds


def command(*words: str | Path, folder: Path | None = None) -> Command:
    return Command((words,), folder)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.1)}f} ms"
