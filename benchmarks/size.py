"""How the default model's time and memory grow, on simulated logs.

python -m benchmarks.size [--only NAME] [--users N]
"""

import argparse
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.measuring import in_fresh_process, peak_gigabytes, print_table, seconds, timed
from graphrec import Recommender
from graphrec.loaders import read_log
from graphrec.names.simulate import simulate

LOGS: dict[str, dict[str, Any]] = {
    "0.5M": {"events": 500_000},
    "5M": {"events": 5_000_000},
    "50M": {"events": 50_000_000, "names": 1_000_000},
    "dense 20M": {"events": 20_000_000, "users": 20_000_000 // 120},
}


def write(name: str, path: Path) -> None:
    simulate(**LOGS[name]).events.to_parquet(path)


def measure(path: Path, most_users: int | None) -> list[str]:
    fit, model = timed(lambda: Recommender().fit(read_log(path)))
    graph = model._fitted.snapshot()
    ids = graph.users.take(graph.active_users())
    users = None if most_users is None else ids[:: max(len(ids) // most_users, 1)].tolist()
    listing, rows = timed(lambda: sum(map(len, model.recommend_in_parts(users))))
    one = median(seconds(partial(model.recommend, user=user)) for user in ids[:200].tolist())
    return [
        f"{len(ids):,}",
        f"{len(graph.catalogue):,}",
        f"{fit:.0f} s",
        f"{listing:.0f} s for {rows // 10:,}",
        f"{one * 1000:.1f} ms",
        f"{peak_gigabytes():.1f} GB",
    ]


def row(name: str, most_users: int | None) -> list[str]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "log.parquet")
        in_fresh_process(write, name, path)
        return [name, *in_fresh_process(measure, path, most_users)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=LOGS, action="append")
    parser.add_argument("--users", type=int, help="list for about this many users, not all")
    options = parser.parse_args()
    headings = ["Events", "Users", "Names", "Read and fit", "Top 10", "One request", "Peak memory"]
    print_table(headings, (row(name, options.users) for name in options.only or LOGS))


if __name__ == "__main__":
    main()
