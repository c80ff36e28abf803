"""What the benchmarks share: clocks, memory, real data and Markdown tables."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, TypeVar

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = perf_counter()
    result = work()
    return perf_counter() - start, result


def seconds(work: Callable[[], object], runs: int = 1) -> float:
    """The median of some runs."""
    return median(timed(work)[0] for _ in range(runs))


def command_seconds(*arguments: object, runs: int = 7) -> float:
    """The median time of `python ARGUMENTS`."""
    command = [sys.executable, *map(str, arguments)]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True), runs)


def in_fresh_process(work: Callable[..., T], *arguments: Any) -> T:
    """Run some work where `peak_gigabytes` counts that work alone."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def peak_gigabytes(process: int | str = "self") -> float:
    """A process's largest resident size so far. Linux only."""
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 2**20


def real_data(name: str) -> Path:
    if "GRAPHREC_DATA" not in os.environ:
        sys.exit(f"Set GRAPHREC_DATA to the folder that holds {name}.")
    return Path(os.environ["GRAPHREC_DATA"], name)


def print_table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Print each row as soon as it is measured."""
    headings = list(headings)
    print(f"| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
