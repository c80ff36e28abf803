import pytest

from tests.contract.cases import STORES


@pytest.fixture(params=STORES)
def place(request, tmp_path):
    """The `store` and `auth` of an empty store of each kind."""
    if request.param == "neo4j":
        server = request.getfixturevalue("neo4j")
        return server.uri, server.auth
    return (tmp_path / "names.graphrec" if request.param == "file" else None), None
