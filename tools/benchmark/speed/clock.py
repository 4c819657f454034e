"""CPU time and peak memory of this process, by stage. Linux only."""

import json
import re
import time
from collections.abc import Callable
from pathlib import Path

REPEATS = 3


def seconds(work: Callable[[], object], before: Callable[[], object] = lambda: None, repeats: int = REPEATS) -> float:
    """The least of several runs, as other work on the machine only ever adds time."""
    times = []
    for _ in range(repeats):
        before()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def peak_mb() -> float:
    """`getrusage` will not do: it counts the parent's memory too."""
    found = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text(encoding="utf-8"))
    assert found
    return int(found[1]) / 1024


class Clock(dict[str, tuple[float, float]]):
    """For each stage, its seconds and the process's peak megabytes by its end."""

    def once(self, stage: str, work: Callable[[], object]) -> None:
        self[stage] = seconds(work, repeats=1), peak_mb()

    def best(self, stage: str, work: Callable[[], object], before: Callable[[], object] = lambda: None) -> None:
        self[stage] = seconds(work, before), peak_mb()

    def save(self, path: str) -> None:
        Path(path).write_text(json.dumps(self), encoding="utf-8")
