"""Whose name and password a connection sends."""

import os

import neo4j
from neo4j.auth_management import AuthManager
from neo4j.exceptions import ServiceUnavailable

from graphrec import db
from graphrec.db.discovery import read_password
from graphrec.store.base import Auth


def credentials(uri: str, auth: Auth) -> Auth | AuthManager:
    """Those given, else the environment's, else those of the server that `db start` runs there."""
    if auth is not None:
        return auth
    name = os.environ.get("NEO4J_USERNAME") or "neo4j"
    if password := os.environ.get("NEO4J_PASSWORD"):
        return name, password
    server = db.server_at(uri)
    return _WhileItHoldsThePort(uri, name, server) if server else None


class _WhileItHoldsThePort(AuthManager):
    """The driver reconnects by itself, and by then another program may have the port."""

    def __init__(self, uri: str, name: str, server: db.Server) -> None:
        self._uri, self._name = uri, name
        self._take(server)

    def _take(self, server: db.Server) -> None:
        self._auth = neo4j.basic_auth(self._name, read_password(server.directory))
        self._server = server

    def get_auth(self) -> neo4j.Auth:
        if not self._server.is_alive():
            if (restarted := db.server_at(self._uri)) is None:
                raise ServiceUnavailable("The server has stopped.")
            self._take(restarted)
        return self._auth

    def handle_security_exception(self, auth: object, error: object) -> bool:
        return False
