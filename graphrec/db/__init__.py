"""A Neo4j server on this machine, without Docker."""

from graphrec.db.discovery import Server, running_servers, server_at
from graphrec.db.lifecycle import default_directory, start, stop

__all__ = [
    "Server",
    "default_directory",
    "running_servers",
    "server_at",
    "start",
    "stop",
]
