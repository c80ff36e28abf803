"""Neo4j against the textbook ways of using it, on a simulated log and a server of its own.

python -m benchmarks.neo4j [--only requests update ...]
python -m benchmarks.neo4j --events 5000000  # Only the headline case, against Nameling's size.
"""

import argparse
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, cast
from unittest.mock import patch

import networkx as nx
import numpy as np
from neo4j import GraphDatabase, Session

from benchmarks.measuring import print_table, seconds, timed
from benchmarks.queries import query_times
from benchmarks.visits import some
from graphrec import Log, Recommender, db, load
from graphrec.graph.graph import Graph
from graphrec.graph.logs import build_graph
from graphrec.graph.pagerank import rounded
from graphrec.graph.relations import CO_OCCURS
from graphrec.ids import Id
from graphrec.models.popular import global_pagerank
from graphrec.names.simulate import simulate
from graphrec.presets import refit
from graphrec.sparse.compiled import chunks
from graphrec.sparse.rows import Rows
from graphrec.store.locations import locate
from graphrec.store.neo4j import Neo4jStore, analytics, loading, remove
from graphrec.store.neo4j.connection import Database
from tests.services import free_ports

Row = tuple[str, str, str]
REQUESTS = 200
_WARM_UP = 5  # Times as many other users come first, since Java compiles what it runs often.
# How many times as fast as the textbook query each model should be.
MODELS = {"default": 4, "n2n-time": 8, "ub-tanimoto": 15, "ub-loglikelihood": 15, "paper": 4}
_EVENTS_BETWEEN = 5  # From a second client, between each two requests.
_USERS_A_TURN = 20
_HEADLINE = f"`default`, rows cached, {_EVENTS_BETWEEN} events from another client between requests"
_FILLING = f"With that writer, for users new to a client that has met {_WARM_UP * REQUESTS:,}"
# In this order, since PageRank is checked before any event is recorded.
PARTS = ["pagerank", "requests", "writes", "batch", "exploration", "update", "edges"]


def textbook(name: str) -> str:
    return (Path(__file__).parent / "textbook" / f"{name}.cypher").read_text(encoding="utf-8")


def median_ms(work: Callable[[Any], object], arguments: Iterable[Any]) -> float:
    return 1000 * float(np.median([seconds(partial(work, each)) for each in arguments]))


class Bench:
    def __init__(self, server: db.Server, log: Log) -> None:
        self.server, self.log, self.graph = server, log, build_graph(log)
        self.memory = Recommender().fit(log)
        lengths = self.graph.items_of.lengths
        askers = np.flatnonzero((lengths >= 3) & (lengths <= 30))
        chosen = np.random.default_rng(0).choice(askers, (1 + _WARM_UP) * REQUESTS, replace=False)
        users: list[Id] = self.graph.users.take(chosen).tolist()
        self.users, self.warm_up = users[:REQUESTS], users[REQUESTS:]
        self.pairs = loading.count_pairs(self.graph, 2**62)
        self.textbook_ms = 0.0

    def _load_seconds(self, *, whole: bool) -> tuple[float, float]:
        """How long a load takes to its last CO_OCCURS edge, and to its end."""
        marks: list[float] = []

        def marked(*arguments: Any, load_pairs: Any = loading.load_pairs) -> None:
            load_pairs(*arguments)
            marks.append(perf_counter() - started)
            if not whole:
                raise InterruptedError

        started = perf_counter()
        with patch.object(loading, "load_pairs", marked), suppress(InterruptedError):
            self.memory.save(self.server.uri, max_edges=self.pairs)
        return marks[0], perf_counter() - started

    def load(self) -> Iterator[Row]:
        edges, whole = self._load_seconds(whole=True)
        with Database(self.server.uri) as database:
            everything = database.read("count_edges")[0]["everything"]
        yield (
            f"A first load on a new server: {everything:,} relationships, PageRank and communities",
            f"{whole:.1f} s, of which {edges:.1f} s for {self.pairs:,} `CO_OCCURS` edges",
            "",
        )

    def edges(self) -> Iterator[Row]:
        """Both loads on a server that has warmed up, each with its constraints and names."""
        yield "Removing the graph", f"{seconds(partial(remove, self.server.uri)):.1f} s", ""
        ours, _ = self._load_seconds(whole=False)
        names, rows = self.graph.catalogue.items.tolist(), whole_rows(self.graph)
        edges = np.column_stack([rows.owners(), rows.column, rows.weight])
        edges = edges[edges[:, 0] < edges[:, 1]]
        with GraphDatabase.driver(self.server.uri, auth=self.server.auth) as driver:
            started = perf_counter()
            driver.execute_query(textbook("constraint"))
            driver.execute_query(textbook("names"), names=names)
            for low in range(0, len(edges), 10_000):
                batch = edges[low : low + 10_000].tolist()
                maps = [{"a": names[a], "b": names[b], "weight": weight} for a, b, weight in batch]
                driver.execute_query(textbook("edges"), edges=maps)
            taken = perf_counter() - started
        yield "The textbook load of the `CO_OCCURS` edges", f"{taken:.1f} s", ""
        yield "Loading them, with three weights each", f"{ours:.1f} s, {taken / ours:.1f}x", "5x"

    def requests(self) -> Iterator[Row]:
        def p50(name: str) -> float:
            ask = partial(database.query, textbook(name))
            median_ms(ask, [{"user": str(user)} for user in self.warm_up[: len(self.users) // 5]])
            return median_ms(ask, [{"user": str(user)} for user in self.users])

        with Database(self.server.uri, self.server.auth) as database:
            self.textbook_ms, tuned = p50("recommend"), p50("recommend-tuned")
            yield "The textbook query, p50", f"{self.textbook_ms:.1f} ms", ""
            yield "The same with a list for its `NOT`, p50", f"{tuned:.1f} ms", ""
            for model, target in MODELS.items():
                with load(self.server.uri, model=model) as rec:
                    yield from self._requests(rec, model, target)
            first, quiet, busy, theirs = self.beside_a_writer(
                lambda user: database.query(textbook("recommend"), {"user": str(user)})
            )
        yield "The textbook query, in turns with the next two, p50", f"{theirs:.1f} ms", ""
        yield f"{_HEADLINE}, p50", f"{busy:.1f} ms, {theirs / busy:.1f}x", "25x"
        yield "With no writer, p50", f"{quiet:.1f} ms; a writer costs {busy / quiet:.2f}x", "1.3x"
        yield f"{_FILLING}, p50", f"{first:.1f} ms, {theirs / first:.1f}x", ""
        yield "Opening a client", f"{seconds(lambda: load(self.server.uri).close()):.2f} s", ""

    def beside_a_writer(self, *others: Callable[[Id], object]) -> list[float]:
        """Median milliseconds: while the cache fills, without and with the writer, and of others.

        All but the first take turns, since a machine's speed drifts. The writer's events stay in
        the graph. Its users and items are drawn from the whole log.
        """
        count = _EVENTS_BETWEEN * (len(self.warm_up) + 2 * len(self.users))
        events = zip(some(self.log, "user", count), some(self.log, "item", count), strict=True)

        def times(ask: Callable[[Id], object], between: int, users: list[Id]) -> Iterator[float]:
            for user in users:
                for event in islice(events, between):
                    writer.record(*event)
                yield 1000 * seconds(partial(ask, user))

        def ours(user: Id) -> None:
            rec.recommend(user=user)

        ways = [(ours, 0), (ours, _EVENTS_BETWEEN), *((other, 0) for other in others)]
        place = self.server.uri, self.server.auth
        with load(*place) as writer, load(*place) as rec:
            filling = list(times(ours, _EVENTS_BETWEEN, self.warm_up + self.users))
            turns = [
                [list(times(*way, self.users[part])) for way in ways]
                for part in chunks(len(self.users), _USERS_A_TURN)
            ]
        return [np.median(filling[len(self.warm_up) :]), *np.median(np.hstack(turns), axis=1)]

    def _requests(self, rec: Recommender, model: str, target: int) -> Iterator[Row]:
        store = cast(Neo4jStore, rec._store)

        def warm(user: Id) -> None:
            rec.recommend(user=user)

        def cold(user: Id) -> None:
            store.graph.counts.trim(0)
            warm(user)

        median_ms(cold, self.warm_up)
        ways = {", row cache emptied": cold, ", rows cached": warm}
        for way, ask in ways.items() if rec.model.reads.relations else [("", warm)]:
            with patch.object(Session, "run", autospec=True, side_effect=Session.run) as run:
                for user in self.users:
                    ask(user)
                run.reset_mock()
                ask(self.users[0])
            taken = median_ms(ask, self.users)
            yield (
                f"`{model}`{way}, p50",
                f"{taken:.1f} ms, {self.textbook_ms / taken:.1f}x, round trips: {run.call_count}",
                f"{target}x, at most 3",
            )

    def writes(self) -> Iterator[Row]:
        """Each user likes one more name, drawn as often as people choose it, and takes it back."""
        users = self.warm_up[: len(self.users)] + self.users
        liked = list(zip(users, some(self.log, "item", len(users)), strict=True))
        with load(self.server.uri) as rec:
            times = [timed(partial(rec.record, *event)) for event in liked]
            for _, id_ in times:
                rec.retract(id_)
        taken = np.median([time for time, _ in times[len(self.users) :]])
        yield "`record`, p50", f"{1000 * taken:.1f} ms", ""

    def update(self) -> Iterator[Row]:
        """The latest hundredth of the log is new. A whole load writes an already fitted model."""
        events = self.log.events.sort_values("time", kind="stable")
        newer, older = (self.log.with_events(events[: len(events) * n // 100]) for n in (100, 99))
        fitted = Recommender("popular").fit(older)
        remove(self.server.uri)
        whole = seconds(partial(fitted.save, self.server.uri, max_edges=self.pairs))

        def update() -> int:
            with closing(locate(self.server.uri, None, refit).open()) as store:
                return store.update(newer)

        taken, added = timed(update)
        yield (
            f"`update` with {added:,} new events, without its refresh",
            f"{taken:.1f} s, {whole / taken:.1f}x as fast as a whole load",
            "10x",
        )
        yield "The same again, which finds nothing new", f"{seconds(update):.1f} s", ""

    def batch(self) -> Iterator[Row]:
        self.memory.recommend_all(self.users)
        in_memory = seconds(self.memory.recommend_all)
        with load(self.server.uri) as rec:
            stored = seconds(rec.recommend_all)
        yield (
            "`recommend_all`",
            f"{stored:.1f} s, against {in_memory:.1f} s in memory",
            "within 3 s",
        )

    def exploration(self) -> Iterator[Row]:
        for name, _, taken in query_times(self.server.uri):
            ms = 1000 * taken
            ratio = f", {ms / self.textbook_ms:.1f}x the textbook's" if self.textbook_ms else ""
            yield f"Query `{name}`", f"{ms:.0f} ms{ratio}", "at most 5x"

    def pagerank(self) -> Iterator[Row]:
        width, used = len(self.graph.catalogue), self.graph.catalogue.popularity > 0
        network = nx.from_scipy_sparse_array(whole_rows(self.graph).as_matrix(width)[used][:, used])
        expected = np.array(list(nx.pagerank(network, tol=1e-16, max_iter=1000).values()))
        with Database(self.server.uri) as database:
            by_gds = rounded(analytics.gds_pagerank(database, width))
        ranks = {"with GDS": by_gds, "without GDS": global_pagerank(self.graph)}
        for way, rank in ranks.items():
            gap = np.abs(rank[used] - expected).sum()
            yield f"PageRank {way}", f"{gap:.0e} from NetworkX's, summed over all names", "1e-6"


def whole_rows(graph: Graph) -> Rows:
    return graph.counts.count(CO_OCCURS, graph.all_items)


@contextmanager
def bench_on(log: Log, heap: str, *, gds: bool) -> Iterator[Bench]:
    port, http_port = free_ports(2)
    with TemporaryDirectory() as folder:
        server = db.start(folder, port=port, http_port=http_port, heap=heap, gds=gds)
        try:
            yield Bench(server, log)
        finally:
            db.stop(server)


def at_nameling_size(parts: Collection[str], heap: str) -> Iterator[Row]:
    with bench_on(simulate(), heap, gds=True) as bench:
        yield "The simulated log", f"{len(bench.log):,} events", ""
        for part in ["load", *(part for part in PARTS if part in parts)]:
            yield from getattr(bench, part)()


def growth(events: int, heap: str) -> Iterator[Row]:
    """The headline case at Nameling's size and at a larger one, each on a new server."""
    times = []
    for log in simulate(), simulate(events):
        with bench_on(log, heap, gds=False) as bench:
            yield from bench.load()
            first, _, busy = bench.beside_a_writer()
        times.append(np.array([busy, first]))
        yield f"{_HEADLINE}, on {len(log):,} simulated events, p50", f"{busy:.1f} ms", ""
        yield f"{_FILLING}, p50", f"{first:.1f} ms", ""
    cached, filling = times[1] / times[0]
    yield "The larger against the smaller, rows cached", f"{cached:.2f}x slower", "1.5x"
    yield "The same for new users", f"{filling:.2f}x slower", ""


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, help="compare this size with Nameling's")
    parser.add_argument("--heap", default="4g", help="the server's heap")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="after the load")
    options = parser.parse_args(arguments)
    if options.events:
        rows = growth(options.events, options.heap)
    else:
        rows = at_nameling_size(options.only, options.heap)
    print_table(["Work", "Measured", "Target"], rows)


if __name__ == "__main__":
    main()
