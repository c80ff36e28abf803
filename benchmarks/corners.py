"""Every public method and command, on a model file and on Neo4j, with simulated logs.

python -m benchmarks.corners [--size small|large] [--store file|neo4j] [--no-compilation]

Endpoints are in `benchmarks.serving`, and exploration queries in `benchmarks.neo4j`. Linux only.
"""

import argparse
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from time import perf_counter

import graphrec
from benchmarks.measuring import in_fresh_process, peak_gigabytes, print_table, seconds
from benchmarks.served import Served
from tests.services import free_ports

Row = list[str]
SIZES = {"small": 5_000, "large": 260_000}
COMMAND_HEADINGS = ["Command", "Time", "Peak memory"]
REPEAT_BELOW_SECONDS = 1.5
LOG, FILE = "log.parquet", "names.graphrec"


def shown(time: float) -> str:
    return f"{time:.1f} s" if time >= 1 else f"{time * 1000:.1f} ms"


def method(name: str, work: Callable[[], object], *, once: bool = False) -> Row:
    """The first call in this process, later ones, and the process's peak memory during them."""
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far.
    first = seconds(work)
    again = not once and first < REPEAT_BELOW_SECONDS
    warm = shown(seconds(work, 5 if first < 0.2 else 1)) if again else ""
    return [f"`{name}`", shown(first), warm, f"{peak_gigabytes():.2f} GB"]


def command(line: str, **variables: str) -> Row:
    """One run, start-up included. A child's peak starts at ours, so this process stays small."""
    with TemporaryFile("w+") as errors:
        start = perf_counter()
        child = subprocess.Popen(
            [sys.executable, "-m", "graphrec", *shlex.split(line)],
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env=os.environ | variables,
        )
        _, child.returncode, usage = os.wait4(child.pid, 0)
        time = perf_counter() - start
        if child.returncode:
            errors.seek(0)
            sys.exit(f"graphrec {line}\n{errors.read()}")
    return [f"`{line}`", shown(time), f"{usage.ru_maxrss / 2**20:.2f} GB"]


def write_logs(events: int) -> None:
    from graphrec.names.simulate import simulate

    log = simulate(events).events
    log.to_parquet(LOG)
    rated = log.head(SIZES["small"])
    rated = rated.assign(rating=rated["item"].cat.codes % 5 + 1, group=rated["user"].cat.codes % 7)
    rated.to_parquet("rated.parquet")


def fit(place: str) -> list[Row]:
    return [method("fit", lambda: graphrec.Recommender(store=place).fit(LOG).close(), once=True)]


def methods(place: str) -> list[Row]:
    load, liked = graphrec.load, ["Emma", "Clara"]
    rows = [method("load", lambda: load(place).close())]
    rec, users = load(place), count(1)
    recorded: list[str] = []

    def batch() -> list[dict[str, object]]:
        return [{"user": next(users), "item": "Clara"} for _ in range(100)]

    calls: dict[str, Callable[[], object]] = {
        "recommend(history)": lambda: rec.recommend(liked),
        "recommend(history, sex, length)": lambda: rec.recommend(liked, sex="f", length="4-6"),
        "recommend(history, exclude)": lambda: rec.recommend(liked, exclude=["Olivia", "Ava"]),
        "recommend(user)": lambda: rec.recommend(user=next(users)),
        "rank": lambda: rec.rank(["Olivia", "Ava", "Mary"], liked),
        "explain": lambda: rec.explain("Olivia", liked),
        "related(item)": lambda: rec.related("Emma"),
        "describe": lambda: rec.describe("Emma"),
        "complete": lambda: rec.complete("ma"),
        "given_names": lambda: rec.given_names,
        "notes": lambda: rec.notes,
        "events": rec.events,
        "related()": rec.related,
        "networkx": lambda: rec.networkx()["Emma"],
        "recommend_in_parts (the first)": lambda: next(rec.recommend_in_parts()),
        "recommend_all": rec.recommend_all,
        "save (to a file)": lambda: rec.save("copy.graphrec", replace=True),
        "record": lambda: rec.record(next(users), "Hazel"),
        "record (100 events)": lambda: recorded.extend(rec.record(batch())),
        "retract": lambda: rec.retract(recorded.pop()),
        "forget": lambda: rec.forget(next(users)),
    }
    rows += [method(*call) for call in calls.items()]
    return [*rows, method("refresh", rec.refresh, once=True), method("close", rec.close, once=True)]


def importance() -> list[Row]:
    with graphrec.load("rated.graphrec") as rec:
        return [method("importance", rec.importance)]


def asking_commands(place: str) -> Iterator[Row]:
    yield command(f"recommend {place} Emma Clara")
    yield command(f"recommend {place} --all-users --output lists.parquet --model paper")
    yield command(f"rank {place} Olivia Ava --user 1")
    yield command(f"explain {place} Olivia Emma Clara")
    yield command(f"related {place} Emma --draw emma.html")
    yield command(f"describe {place} Emma")
    yield command(f"export {place} names.graphml")
    server = Served(place)
    start = perf_counter()
    with server:
        yield [f"`serve {place}`, until it answers", shown(perf_counter() - start), ""]


def changing_commands(place: str) -> Iterator[Row]:
    """With `paper`, since the methods have timed the default model's fit."""
    yield command(f"fit {LOG} --to {place} --model paper --replace")
    yield command(f"refresh {place}")
    if place == FILE:
        yield command(f"evaluate {LOG} --protocol last --model popular --model paper")
    else:
        yield command(f"cypher neighbours --name Emma --uri {place}")
        yield command(f"browser Emma --uri {place}")
        yield command(f"remove {place} --yes")


def measure(place: str) -> None:
    rows = in_fresh_process(fit, place)
    commands = list(asking_commands(place))
    rows += in_fresh_process(methods, place)
    print_table(["Method", "First call", "Warm", "Peak memory"], rows)
    print_table(COMMAND_HEADINGS, [*commands, *changing_commands(place)])


def sizeless(compilation: bool) -> Iterator[Row]:
    yield command("--help")
    yield command("names Emma Clara")
    yield command("names Emma Clara --sex f --syllables 2")
    yield command("names --to builtin.graphrec")
    yield command("describe Emma")
    yield command("demo --events 3000")
    if compilation:
        line, *cost = command("demo --events 3000", NUMBA_CACHE_DIR=str(Path("empty").resolve()))
        yield [f"{line}, with nothing compiled yet", *cost]
    yield command("fit rated.parquet --to rated.graphrec --model ratings --user-attribute group")
    yield command("importance rated.graphrec")
    name, first, _, peak = in_fresh_process(importance)[0]
    yield [f"The method {name}", first, peak]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, action="append")
    parser.add_argument("--store", choices=("file", "neo4j"), action="append")
    parser.add_argument("--no-compilation", action="store_true", help="leave out the first run")
    options = parser.parse_args()
    stores = options.store or ["file", "neo4j"]
    port, http_port = free_ports(2)
    places = {"file": FILE, "neo4j": f"neo4j://127.0.0.1:{port}"}
    for variable in ("NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE"):
        os.environ.pop(variable, None)  # They are for some other server.
    with TemporaryDirectory() as folder, chdir(folder):
        in_fresh_process(write_logs, SIZES["small"])
        print("### Whatever the log\n")
        print_table(COMMAND_HEADINGS, sizeless(not options.no_compilation))
        server = []
        try:
            if "neo4j" in stores:
                ports = f"--port {port} --http-port {http_port}"
                server += [command(f"db start --dir db --heap 4g {ports}")]
                server += [command("db status --dir db")]
            for size in options.size or SIZES:
                in_fresh_process(write_logs, SIZES[size])
                Path(FILE).unlink(missing_ok=True)
                for store in stores:
                    print(f"### {SIZES[size]:,} simulated events, {store}\n")
                    measure(places[store])
        finally:
            if server:
                print("### The server\n")
                print_table(COMMAND_HEADINGS, [*server, command("db stop --dir db")])


if __name__ == "__main__":
    main()
