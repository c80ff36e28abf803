"""All in this process: a host other than loopback is only ever a setting here, never a socket."""

import pytest

from graphrec.errors import UsageError
from graphrec.server import Settings

TOKEN = "a-secret-of-some-length"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
SITE = "https://names.example"
CLICK = [{"user": 9, "item": "Otto"}]
PRIVATE = [
    ("POST", "/events", CLICK),
    ("POST", "/recommend", {"user": 0}),
    ("POST", "/explain", {"item": "Jan", "user": 1}),
    ("DELETE", "/events?id=x", None),
    ("DELETE", "/users?user=1", None),
    ("GET", "/metrics", None),
]
PUBLIC = [
    ("POST", "/recommend", {"history": ["Anna"]}),
    ("POST", "/explain", {"item": "Jan", "history": ["Anna"]}),
    ("GET", "/related?item=Anna", None),
    ("GET", "/health", None),
    ("GET", "/page/main.js", None),
]


def statuses(client, calls, headers=None):
    return {
        client.request(m, path, json=body, headers=headers).status_code for m, path, body in calls
    }


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example"])
def test_it_will_not_start_open(host):
    with pytest.raises(UsageError, match="GRAPHREC_TOKEN"):
        Settings("model", host)


@pytest.mark.parametrize("token", ["", "short", " " * 20])
def test_a_weak_token_is_refused(token):
    with pytest.raises(UsageError, match="at least 16"):
        Settings("model", "0.0.0.0", token=token)


@pytest.mark.parametrize("origin", ["*", "null", "names.example", "https://names.example/page"])
def test_an_origin_is_one_whole_site(origin):
    with pytest.raises(UsageError, match="not an origin"):
        Settings("model", origins=(origin,))


@pytest.mark.parametrize("host", ["0.0.0.0", "127.0.0.1"])
def test_writes_and_stored_users_need_the_token(client_of, host):
    client = client_of(host=host, token=TOKEN)
    for wrong in None, {"Authorization": "Bearer nearly"}, {"Authorization": b"Bearer \xe9"}:
        assert statuses(client, PRIVATE, wrong) == {401}
    assert statuses(client, PUBLIC) == {200}
    assert client.get("/health").json()["may_write"] is False
    assert statuses(client, PRIVATE, BEARER) == {200}


def test_without_a_token_only_this_machine_writes(client_of):
    assert statuses(client_of(peer="192.0.2.1"), PRIVATE) == {401}
    client = client_of()
    assert statuses(client, PRIVATE, {"X-Forwarded-For": "192.0.2.1"}) == {401}
    assert statuses(client, PRIVATE) == {200}


def test_another_sites_page_can_neither_read_nor_write(client):
    for headers in [
        {"Origin": SITE},
        {"Origin": "null"},
        {"Origin": "http://localhost:3000"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": "rebound.example:8000", "Origin": "http://rebound.example:8000"},
        {"Host": "127.0.0.1.rebound.example"},
    ]:
        assert statuses(client, PRIVATE + PUBLIC, headers) == {403}
    as_a_form = client.post("/events", content="[]", headers={"Content-Type": "text/plain"})
    assert as_a_form.status_code == 415
    assert client.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200
    assert statuses(client, PRIVATE + PUBLIC, {"Origin": "http://localhost:8000"}) == {200}


def test_an_allowed_site_may_call(client_of):
    client = client_of(origins=("HTTPS://Names.example:443/",), token=TOKEN)
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization, content-type",
    }
    assert client.options("/events", headers={"Origin": SITE, **asking}).status_code == 200
    assert client.options("/events", headers={"Origin": SITE + ".org", **asking}).is_client_error
    answer = client.post("/events", json=CLICK, headers={"Origin": SITE, **BEARER})
    assert (answer.status_code, answer.headers["Access-Control-Allow-Origin"]) == (200, SITE)
    assert statuses(client, PRIVATE, {"Origin": SITE}) == {401}
    assert statuses(client, PUBLIC, {"Host": "names.example"}) == {200}
    assert statuses(client, PUBLIC, {"Host": "backend:8000"}) == {403}
    assert statuses(client, PUBLIC, {"Host": "backend:8000", **BEARER}) == {200}
