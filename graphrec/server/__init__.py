"""A recommender over HTTP, and a page for parents. Needs the `serve` extra."""

from graphrec.server.app import create_app
from graphrec.server.running import run
from graphrec.server.settings import Settings

__all__ = ["Settings", "create_app", "run"]
