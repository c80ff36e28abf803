"""`graphrec serve` in a process of its own on loopback, and clients for it."""

import json
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from itertools import count
from typing import Any, Self

import psutil

Event = dict[str, Any]

_PATIENCE_SECONDS = 180


class Client:
    """One kept-alive connection. The standard library's adds the least to what is measured."""

    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=60)

    def call(self, method: str, path: str, body: Any = None) -> tuple[int, Any]:
        """The status and the JSON, or status 0 if the server is gone."""
        content = None if body is None else json.dumps(body).encode()
        try:
            self._connection.request(method, path, content, {"Content-Type": "application/json"})
            answer = self._connection.getresponse()
            text = answer.read().decode()
        except (OSError, HTTPException):
            self.close()
            return 0, None
        is_json = answer.getheader("Content-Type") == "application/json"
        return answer.status, json.loads(text) if is_json else text

    def until_ok(self, method: str, path: str, body: Any = None) -> Any:
        """Ask again for as long as the server or its store is down."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            status, answer = self.call(method, path, body)
            if status == 200:
                return answer
            if status not in (0, 503):
                raise RuntimeError(f"{path} answered {status}: {answer}")
            time.sleep(0.1)
        raise TimeoutError(f"{path} did not answer.")

    def close(self) -> None:
        self._connection.close()


class Served:
    """A server that keeps its port when it is killed and started again."""

    def __init__(self, *arguments: object) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port: int = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._arguments = [*map(str, arguments), "--port", str(self.port)]

    def start(self) -> None:
        """Wait until it answers, whether with 200 or 503."""
        self.process = psutil.Popen(
            [sys.executable, "-m", "graphrec", "serve", *self._arguments], stdin=subprocess.DEVNULL
        )
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with self.client() as client:
            while not client.call("GET", "/health")[0]:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    self.kill()
                    raise RuntimeError("The server did not start.")
                time.sleep(0.1)

    def kill(self) -> None:
        """End it and its workers with SIGKILL."""
        with suppress(psutil.NoSuchProcess):
            for process in [self.process, *self.process.children(recursive=True)]:
                process.kill()
        self.process.wait()

    def client(self) -> closing[Client]:
        return closing(Client(self.port))

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(psutil.NoSuchProcess):
            self.process.terminate()
        self.process.wait(60)


def write_through_crash(
    server: Served, events: Sequence[Event], crash: Callable[[], None], writers: int = 8
) -> list[str]:
    """Send events one by one, with a crash half-way, and give the ids that were acknowledged.

    Like any careful client, a writer repeats an event until it is acknowledged, and never after.
    """
    sent = count()

    def write(share: Sequence[Event]) -> list[str]:
        acknowledged = []
        with server.client() as client:
            for event in share:
                acknowledged += client.until_ok("POST", "/events", [event])["ids"]
                if next(sent) == len(events) // 2:
                    crash()
        return acknowledged

    with ThreadPoolExecutor(writers) as pool:
        shares = pool.map(write, [events[at::writers] for at in range(writers)])
        return [id_ for share in shares for id_ in share]
