"""The default model against RecTools' two stages: on beauty, and over HTTP at Nameling size.

Also the default model with beauty's titles against itself without them.

RECTOOLS_PYTHON=.venv-peers/bin/python python -m benchmarks.two_stages
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.measuring import (
    in_fresh_process,
    peak_gigabytes,
    print_table,
    real_data,
    seconds,
    timed,
)
from benchmarks.serving import http_latency
from graphrec import Recommender
from graphrec.names.simulate import simulate


def rectools(events: pd.DataFrame, *options: str) -> dict[str, float]:
    if "RECTOOLS_PYTHON" not in os.environ:
        sys.exit("Set RECTOOLS_PYTHON to a Python that has RecTools. `make benchmarks` does.")
    with TemporaryDirectory() as folder:
        path = Path(folder, "events.csv")
        events.to_csv(path, header=False, index=False)
        command = [os.environ["RECTOOLS_PYTHON"], "-m", "benchmarks.rectools_peer", path, *options]
        as_implicit_advises = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        printed = subprocess.check_output(command, env=as_implicit_advises, text=True)
    return json.loads(printed.splitlines()[-1])


def ours(events: pd.DataFrame, titles: pd.DataFrame) -> list[dict[str, float]]:
    """Without and with the titles. Their requests take turns, since a machine's speed drifts."""
    models, times = [], []
    for items in None, titles:
        # Imports and kernels, as the peer's.
        Recommender().fit(events.head(15_000), items=items).recommend_all()
        fit, model = timed(partial(Recommender().fit, events, items=items))
        models.append(model)
        times.append({"fit": fit, "all": seconds(model.recommend_all), "peak": peak_gigabytes()})
    users = events["user"].drop_duplicates().sample(1000, random_state=0).to_numpy().reshape(20, -1)
    turns = [
        [[seconds(partial(model.recommend, user=user)) for user in some] for model in models]
        for some in users
    ]
    return [
        own | {"one": one}
        for own, one in zip(times, np.median(np.hstack(turns), axis=1), strict=True)
    ]


def compared(slow: dict[str, float], fast: dict[str, float]) -> Iterator[tuple[str, str, str, str]]:
    for key, work, unit, name in (
        ("fit", "fit", 1, "s"),
        ("all", "top 10 for all users", 1, "s"),
        ("one", "one request", 1000, "ms"),
    ):
        first, second = (f"{times[key] * unit:.2f} {name}" for times in (slow, fast))
        yield f"beauty: {work}", first, second, f"{slow[key] / fast[key]:.2f}x"


def over_http() -> tuple[str, str, str, str]:
    log = simulate()
    events = log.events[["user", "item", "time"]].astype({"user": "int64", "item": "str"})
    events = events.drop_duplicates(["user", "item"])
    theirs = rectools(events.assign(time=events["time"].dt.tz_localize(None)))["one"] * 1000
    with TemporaryDirectory() as folder:
        model = Path(folder, "names.graphrec")
        Recommender(store=model).fit(log).close()
        p50, p99 = http_latency(model, events["user"].drop_duplicates().sample(3000).tolist())
    return (
        "Nameling size: one request, theirs in process and ours over HTTP",
        f"{theirs:.2f} ms",
        f"{p50:.2f} ms (p99 {p99:.2f})",
        f"{theirs / p50:.1f}x",
    )


def rows(beauty: pd.DataFrame, own: dict[str, float]) -> Iterator[tuple[str, str, str, str]]:
    peer = rectools(
        beauty.assign(position=pd.to_datetime(beauty["position"], unit="D")), "--all-users"
    )
    yield from compared(peer, own)
    yield "beauty: peak memory", "", f"{own['peak']:.2f} GB", ""
    yield over_http()


def main() -> None:
    beauty, titles = (
        pd.read_csv(real_data(f"{name}.csv.gz")) for name in ("beauty", "beauty-titles")
    )
    own, titled = in_fresh_process(ours, beauty, titles)
    print_table(["Work", "With titles", "Without", "Ratio"], compared(titled, own))
    print_table(["Work", "RecTools", "graphrec", "Ratio"], rows(beauty, own))


if __name__ == "__main__":
    main()
