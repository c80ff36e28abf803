"""What holds for every query of the library, and for `graphrec cypher`."""

import json
import re
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from graphrec.cli import explore
from graphrec.errors import UnknownItemError, UsageError
from graphrec.explore import ask, library
from graphrec.explore.queries import literal
from graphrec.ids import name_key

each_query = pytest.mark.parametrize("query", library().values(), ids=library())


@pytest.fixture
def run(server, monkeypatch):
    monkeypatch.setenv("NEO4J_USERNAME", server.auth[0])
    monkeypatch.setenv("NEO4J_PASSWORD", server.auth[1])
    monkeypatch.delenv("NEO4J_DATABASE", raising=False)
    app = typer.Typer()
    app.command(context_settings=explore.OWN_OPTIONS)(explore.cypher)

    def run(*arguments):
        return CliRunner().invoke(app, [*arguments, "--uri", server.uri], catch_exceptions=False)

    return run


@each_query
def test_the_header_and_the_manual_describe_it(query):
    described = re.findall(r"^//   (\w+): ", query.header, re.MULTILINE)
    assert described == list(query.examples)
    assert set(re.findall(r"\$(\w+)", query.body)) == set(query.examples)
    manual = Path(__file__).parents[2] / "docs/exploring.md"
    assert f"| `{query.name}` |" in manual.read_text(encoding="utf-8")


@each_query
def test_it_only_reads_and_runs_as_browser_would_send_it(database, query):
    """The session is read-only. Browser's `:params` sends every number as a float."""
    floats = {k: float(v) if isinstance(v, int) else v for k, v in query.examples.items()}
    with_parameters = database.query(query.body, floats)[1]
    pasted = database.query(query.header + query.filled())[1]
    assert len(pasted) == len(with_parameters) > 0
    if query.name != "walk":
        assert [row.data() for row in pasted] == [row.data() for row in with_parameters]


@pytest.mark.parametrize(
    ("typed", "name"),
    [(" MARIA ", "Maria"), ("ｍａｒｉａ", "Maria"), ("d’arcy", "D'Arcy"), ("STRAUSS", "Strauß")],
)
def test_any_spelling_of_a_name_finds_it_in_cypher_alone(database, typed, name):
    assert database.query(library()["about"].body, {"name": typed})[1][0]["name"] == name


def test_every_query_finds_a_name_as_python_does(database):
    keys = {re.search(r"THEN (toLower.*?)\s+ELSE", q.body, re.DOTALL) for q in library().values()}
    (key,) = {found[1] for found in keys if found}
    for typed in [f"D{mark}Arcy" for mark in "'’‘ʼ`´"]:
        found = database.query(f"WITH $typed AS typed RETURN {key}", {"typed": typed})[1]
        assert found[0][0] == name_key(typed)


def test_a_literal_is_the_same_text(database, awkward):
    texts = [
        *awkward,
        "\\",
        "'",
        "\\'",
        "\\\\u0027",
        "\\u005C'",
        "a\nb\r\t\x00",
        "😀",
        "*/ `",
        "\\;",
    ]
    assert database.query(f"RETURN {literal(texts)}")[1][0][0] == texts
    for name in awkward:
        assert database.query(library()["about"].filled(name=name))[1][0]["name"] == name


@pytest.mark.parametrize(
    ("query", "given", "message"),
    [
        ("nothing", {}, "no query 'nothing'"),
        ("neighbors", {}, "Did you mean neighbours?"),
        ("neighbours", {}, "needs a value for name, such as --name maria"),
        ("neighbours", {"name": ["a", "b"]}, "only one value"),
        ("neighbours", {"nmae": "maria"}, "no parameter 'nmae'. It takes: name, k"),
        ("central", {"k": "ten"}, "whole number"),
        ("central", {"k": 0}, "whole number"),
        ("rising", {"recent": "nan"}, "above 0"),
        ("walk", {"name": "maria", "steps": 101}, "to 100"),
        ("history", {"user": "nobody"}, "no user 'nobody'"),
    ],
)
def test_mistakes_are_named(database, query, given, message):
    with pytest.raises(UsageError, match=message):
        ask(database, query, **given)


def test_an_unknown_name_among_known_ones_is_named(database):
    with pytest.raises(UnknownItemError, match=r"'Marai' .* Did you mean Maria"):
        ask(database, "recommend", names=["maria", "Marai"])


def test_any_accent_finds_a_name(database):
    assert ask(database, "about", name="María")["name"].tolist() == ["Maria"]


def test_an_empty_answer_comes_with_what_the_query_looks_for(run):
    assert "most users have together" in run("neighbours", "--name", "Solo").stderr


def test_the_command_lists_the_queries(run):
    assert [row["query"] for row in json.loads(run("--format", "json").stdout)] == list(library())


@pytest.mark.parametrize(
    "options",
    [
        "--names maria jacob -k 3",
        "--k=3 --names maria --names=jacob",
        "--param names=maria --param names=jacob --param k=3",
    ],
)
def test_the_command_takes_parameters_in_any_form(run, in_memory, options):
    rows = json.loads(run("recommend", *options.split(), "--format", "json").stdout)
    expected = in_memory.recommend(["maria", "jacob"], 3)
    assert [row["name"] for row in rows] == expected["item"].tolist()


def test_the_command_prints_a_query_that_runs_as_it_is(run, database):
    text = run("lift", "--name", "d'arcy", "--min-users", "2", "--print").stdout
    expected = ask(database, "lift", name="d'arcy", min_users=2)
    assert [row["name"] for row in database.query(text)[1]] == expected["name"].tolist() != []


def test_a_negative_id_is_a_value(run):
    assert "'-5'" in run("history", "--user", "-5", "--print").stdout
    with pytest.raises(UsageError, match="as in --name maria"):
        run("neighbours", "maria")
