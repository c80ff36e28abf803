"""Prometheus metrics. Labels come from the routes, never from what a caller wrote."""

import os
from time import perf_counter

from fastapi import Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Where it is set, prometheus_client keeps every worker's figures in files in that folder.
SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_BUCKETS = (0.001, 0.002, 0.003, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics:
    def __init__(self) -> None:
        own = CollectorRegistry()
        self.requests = Counter(
            "graphrec_requests", "Requests answered.", ["route", "status"], registry=own
        )
        self.seconds = Histogram(
            "graphrec_request_seconds", "Time to answer.", ["route"], registry=own, buckets=_BUCKETS
        )
        self.events = Counter("graphrec_events", "Events acknowledged.", registry=own)
        if SHARED_FOLDER in os.environ:
            self._published = CollectorRegistry()
            MultiProcessCollector(self._published)  # type: ignore[no-untyped-call]
        else:
            self._published = own
            ProcessCollector(registry=own)

    def report(self) -> Response:
        return Response(generate_latest(self._published), media_type=CONTENT_TYPE_LATEST)


class Measured:
    """Counts and times every request."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = perf_counter(), 500

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, send_and_note)
        finally:
            route = getattr(scope.get("route"), "name", "other")
            self._metrics.requests.labels(route, status).inc()
            self._metrics.seconds.labels(route).observe(perf_counter() - start)
