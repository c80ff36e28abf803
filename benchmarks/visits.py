"""What a site's visitors send to `graphrec serve`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import quote
from uuid import uuid4

if TYPE_CHECKING:
    from graphrec import Log

Call = tuple[str, str, Any]


def some(log: "Log", column: str, count: int, seed: int = 0) -> list[Any]:
    """Items as often as people choose them; users evenly."""
    values = log.events[column].drop_duplicates() if column == "user" else log.events[column]
    return values.sample(count, replace=True, random_state=seed).tolist()


def visits(log: "Log", count: int) -> Iterator[dict[str, Call]]:
    """One call of each kind for each of some visitors."""
    columns = [some(log, "item", count, seed) for seed in range(3)]
    for user, name, *history in zip(some(log, "user", count), *columns, strict=True):
        id_, filters = uuid4().hex, {"sex": "girl", "length": "4-7", "varied": True}
        yield {
            "recommend, user": ("POST", "/recommend", {"user": user}),
            "recommend, history": ("POST", "/recommend", {"history": history}),
            "recommend, filters": ("POST", "/recommend", {"history": history, **filters}),
            "explain": ("POST", "/explain", {"item": name, "history": history}),
            "related": ("GET", f"/related?item={quote(name)}", None),
            "describe": ("GET", f"/describe?item={quote(name)}", None),
            "complete": ("GET", f"/complete?prefix={quote(name[:2])}", None),
            "neighbourhood": ("GET", f"/neighbourhood?item={quote(name)}", None),
            "record": ("POST", "/events", [{"id": id_, "user": user, "item": name}]),
            "retract": ("DELETE", f"/events?id={id_}", None),
            "record, new user": ("POST", "/events", [{"user": id_, "item": name}]),
            "forget": ("DELETE", f"/users?user={id_}", None),
            "health": ("GET", "/health", None),
            "metrics": ("GET", "/metrics", None),
        }
