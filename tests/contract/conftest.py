import pytest

from tests.contract.cases import STORES
from tests.services import empty


@pytest.fixture(scope="module")
def module_neo4j(neo4j_server):
    """The server, emptied once for a module."""
    return empty(neo4j_server)


@pytest.fixture(params=STORES)
def place(request, tmp_path):
    """The `store` and `auth` of an empty store of each kind."""
    if request.param != "neo4j":
        return (tmp_path / "names.graphrec" if request.param == "file" else None), None
    from neo4j import GraphDatabase

    server = request.getfixturevalue("module_neo4j")
    # The constraints stay, since dropping them makes Neo4j plan every statement again.
    with GraphDatabase.driver(server.uri, auth=server.auth) as driver:
        driver.execute_query("MATCH (n) DETACH DELETE n")
    return server.uri, server.auth
