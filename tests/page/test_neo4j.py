"""The built-in names, served from a Neo4j store."""

from playwright.sync_api import expect

import graphrec
from tests.page.visitor import details, forget, like, settled, stored


def test_a_visitor_on_a_phone_teaches_the_store_learns_from_it_and_is_forgotten(
    serve, visit, neo4j, monkeypatch
):
    for name, value in zip(("NEO4J_USERNAME", "NEO4J_PASSWORD"), neo4j.auth, strict=True):
        monkeypatch.setenv(name, value)
    graphrec.builtin_names(store=neo4j.uri).close()
    site = serve(neo4j.uri)
    page = visit(site, phone=True)
    assert "Ingrid" not in like(page, "Emma", "Clara")
    assert stored(page, site) == [("Emma", False), ("Clara", False)]

    liked = ["Emma", "Clara", "Ingrid"]
    site.rec.record([{"user": user, "item": name} for user in range(50) for name in liked])
    page.reload()
    assert "Ingrid" in settled(page)[:3]
    expect(details(page, "Ingrid")).to_contain_text("50 people who liked Clara also liked Ingrid")

    page.keyboard.press("Escape")
    forget(page)
    expect(page.locator("#done")).to_have_text("Forgotten")
    assert len(site.rec.events()) == 150
    site.kill()
