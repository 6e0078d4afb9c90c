"""Timing, and the rows that every benchmark reports."""

import json
import math
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Row:
    """One figure. It has a floor, a ceiling, or neither if it is only for the record."""

    work: str
    ours: str
    peer: str = ""
    figure: float | None = None
    unit: str = "×"
    at_least: float | None = None
    at_most: float | None = None

    def cells(self) -> list[str]:
        measured = ", against ".join(filter(None, (self.ours, self.peer)))
        if self.figure is None:
            return [self.work, measured, ""]
        digits = f"{self.figure:,.0f}" if self.figure >= 100 else f"{self.figure:.3g}"
        return [self.work, "" if measured == digits + self.unit else measured, digits + self.unit]

    def missed_target(self) -> str | None:
        if self.figure is not None and self.at_least is not None and self.figure < self.at_least:
            return f"at least {self.at_least:g}{self.unit}"
        if self.figure is not None and self.at_most is not None and self.figure > self.at_most:
            return f"at most {self.at_most:g}{self.unit}"
        return None


def best_times(*contenders: Callable[[], object], rounds: int = 5) -> list[float]:
    """The least seconds that each takes. They run in turns, so a slow spell hits all alike."""
    best = [math.inf] * len(contenders)
    for _ in range(rounds):
        for index, contender in enumerate(contenders):
            start = time.perf_counter()
            contender()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def peak_bytes() -> int:
    """The process's greatest resident size. Unlike ru_maxrss, it does not carry over from the parent."""
    return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1), ("ms", 1e3), ("µs", 1e6)):
        if seconds * scale >= 0.9995:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def require(agrees: bool, what: str) -> None:
    """A time counts only if the answer is right."""
    if not agrees:
        raise SystemExit(f"wrong answer: {what}")


def in_new_process(code: str) -> Any:
    """What the code prints, read as JSON."""
    return json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)
