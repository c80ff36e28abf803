"""The real Neo4j Browser, in headless Chromium."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from graphrec.cli.explore import browser
from graphrec.db.settings import BROWSER_STYLE
from graphrec.errors import UsageError
from graphrec.explore import library, neighbourhood
from graphrec.explore.browser import link

PATIENCE_MS = 45_000
DROP = """([name, bytes]) => {
    const files = new DataTransfer();
    files.items.add(new File([new Uint8Array(bytes)], name));
    const drop = new DragEvent("drop", {dataTransfer: files, bubbles: true, cancelable: true});
    document.querySelector("[data-testid=main]").dispatchEvent(drop);
}"""


def drop(page, path):
    page.evaluate(DROP, [path.name, list(path.read_bytes())])


def test_a_newcomers_first_minute(page, server, in_memory, awkward, tmp_path, capsys):
    name, style, favourites = awkward[-1], tmp_path / "names.grass", tmp_path / "queries.zip"
    browser(name, server.uri, server.browser, style, favourites)
    address = capsys.readouterr().out.strip()
    assert server.auth[1] not in address

    hosts = set()
    page.on("response", lambda response: hosts.add(urlsplit(response.url).hostname))
    page.set_default_timeout(PATIENCE_MS)
    expect.set_options(timeout=PATIENCE_MS)
    policy = page.goto(address).headers["content-security-policy"]
    assert policy.startswith("default-src 'self';")
    page.get_by_test_id("password").fill(server.auth[1])
    page.get_by_test_id("connect").click()
    page.get_by_text(":config autoComplete").wait_for()
    page.get_by_test_id("editor-Run").click()

    expected = neighbourhood(in_memory, name)
    nodes = page.locator("svg g.node")
    expect(nodes).to_have_count(len(expected))
    expect(page.locator("svg g.relationship")).to_have_count(expected.number_of_edges())
    assert set(map(str.strip, nodes.all_text_contents())) == set(expected)
    fill = nodes.first.locator("circle.b-outline")
    expect(fill).to_have_attribute("fill", BROWSER_STYLE["node.Name"]["color"])

    # With one colour changed, the sheet is seen to take the place of the server's own style.
    style.write_text(style.read_text().replace(BROWSER_STYLE["node.Name"]["color"], "#ABCDEF"))
    drop(page, style)
    expect(fill).to_have_attribute("fill", "#ABCDEF")
    assert "Maria" in map(str.strip, nodes.all_text_contents())

    drop(page, favourites)
    page.get_by_test_id("navigationFavorites").click()
    page.get_by_test_id("expandFolder-graphrec").click()
    for query in library().values():
        expect(page.get_by_test_id(f"scriptTitle-{query.title}")).to_have_count(1)
    page.get_by_test_id("scriptTitle-Most central names").click()
    page.get_by_test_id("editor-Run").click()
    expect(page.get_by_test_id("frameContents").first).to_contain_text('"Maria"')
    assert hosts <= {"127.0.0.1", None}


def test_the_link_finds_the_browser_of_a_server_that_db_start_began(plain_neo4j):
    assert link(plain_neo4j.uri, "maria").startswith(f"{plain_neo4j.browser}?")


def test_the_link_to_any_other_server_uses_the_usual_port():
    address = urlsplit(link("bolt://graphs.invalid:7688"))
    assert address.netloc == "graphs.invalid:7474"
    assert parse_qs(address.query)["dbms"] == ["bolt://neo4j@graphs.invalid:7688"]


@pytest.mark.parametrize("uri", ["names.graphrec", "neo4j://me:secret@graphs.invalid", "bolt://["])
def test_a_link_needs_a_uri_without_a_password(uri):
    with pytest.raises(UsageError, match="Give a Neo4j URI"):
        link(uri, "maria")
