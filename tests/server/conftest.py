import shutil
from contextlib import ExitStack

import pandas as pd
import pytest
from fastapi.testclient import TestClient

from graphrec import Recommender
from graphrec.server import Settings, create_app

FAMILIES = {
    1: ["Anna", "Maria", "Clara"],
    2: ["Anna", "Maria", "Jan"],
    3: ["Otto", "Emil", "Jan"],
    4: ["Otto", "Emil", "Ida"],
    5: ["Anna", "Anton"],
}


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("GRAPHREC_TOKEN", raising=False)


@pytest.fixture(scope="session")
def log():
    rows = [(user, name) for user, names in FAMILIES.items() for name in names]
    return pd.DataFrame(rows, columns=["user", "name"])


@pytest.fixture(scope="session")
def pristine(log, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "names.graphrec"
    Recommender("n2n-time").fit(log).save(path)
    return path


@pytest.fixture
def model(pristine, tmp_path):
    return shutil.copy(pristine, tmp_path)


@pytest.fixture
def client_of(model):
    """Makes clients of an app in this process. No socket is opened, whatever the host."""
    with ExitStack() as stack:

        def client_of(place=model, peer="127.0.0.1", **settings):
            app = create_app(Settings(str(place), **settings))
            return stack.enter_context(TestClient(app, "http://localhost:8000", client=(peer, 1)))

        yield client_of


@pytest.fixture
def client(client_of):
    return client_of()
