"""How often two names peculiar to one people bring names of that people.

python -m benchmarks.name_origins NAM_DICT CMUDICT [--before PYTHON] [--part tune|report]

The judge is Jörg Michael's dictionary of first names, nam_dict.txt, from which nothing that ships
is derived. PYTHON is an interpreter with an earlier graphrec, to compare with.
"""

import argparse
import json
import subprocess
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.measuring import print_table, real_data
from graphrec.names import NameCatalogue, NameFacts, NameFilter
from graphrec.names.sounds import plain_keys
from scripts.build_name_facts import count_births
from scripts.name_data.lexicon import build_lexicon
from scripts.name_data.sources import read_pronunciations, read_well_known, read_wiktionary

K = 10
NAMES = 40  # Of each people and sex, the commonest are asked with, two at a time.
# The people of each of the dictionary's countries, in its order. Those of several have a dash.
PEOPLES = """English Irish English Italian - Portuguese Spanish French - - Dutch German German
German - Nordic Nordic Nordic Nordic Finnish Estonian Latvian Lithuanian Polish Czech/Slovak
Czech/Slovak Hungarian Romanian Bulgarian Yugoslav Yugoslav Albanian Yugoslav Yugoslav Yugoslav
Yugoslav Albanian Greek Russian Russian Romanian Russian Armenian Azerbaijani Georgian Turkestani
Turkish Arabic/Persian Israeli Chinese Indian Japanese Korean Vietnamese -"""
SEXES = {"F": "f", "M": "m"}  # Most Chinese and Vietnamese names have none.
ASK = """import graphrec, json, sys
ask = graphrec.builtin_names().recommend
print(json.dumps([list(ask(liked, sex=sex)["item"]) for _, sex, liked in json.load(sys.stdin)]))"""


class Request(NamedTuple):
    people: str
    sex: str | None
    liked: list[str]


def read_dictionary(path: Path) -> pd.DataFrame:
    """One row for each name and people, the commonest first."""
    rows = [
        (
            line[3:29].strip().replace("+", "-"),
            SEXES.get(line[:2].strip("1? "), ""),
            people,
            int(digit, 16),
        )
        for line in path.read_text("utf-8").splitlines()
        if line[0] not in "#=" and line[29] != "+"  # Comments, and entries listed twice.
        for people, digit in zip(PEOPLES.split(), line[30:85], strict=True)
        if digit != " " and people != "-"
    ]
    table = pd.DataFrame(rows, columns=["name", "sex", "people", "frequency"])
    table["key"] = plain_keys(table["name"]).astype(str)
    return table.sort_values("frequency", ascending=False, kind="stable")


def peculiar(dictionary: pd.DataFrame) -> pd.DataFrame:
    """The names that only one people has, other than the English-speaking one."""
    own = dictionary[dictionary.groupby("key")["people"].transform("nunique") == 1]
    own = own[own["people"] != "English"].drop_duplicates("key")
    sexless = own["sex"] == ""
    return own[~sexless | (sexless.groupby(own["people"]).transform("mean") > 0.5)]


def requests(askable: pd.DataFrame, part: str) -> Iterator[Request]:
    """Even pairs are for tuning, and odd ones for reporting."""
    for (people, sex), own in askable.groupby(["people", "sex"]):
        names = np.random.default_rng(0).permutation(own["name"].to_numpy()[:NAMES])
        for pair in names[: len(names) // 2 * 2].reshape(-1, 2)[part == "report" :: 2]:
            yield Request(str(people), str(sex) or None, pair.tolist())


def is_held(names: pd.DataFrame) -> "pd.Series[bool]":
    return names["key"].map(lambda key: zlib.crc32(key.encode()) % 5 == 0)


def held_out_facts(cmudict: Path, *, of_lists: bool) -> NameFacts:
    """The US counts, built without a fifth of all names in Wiktionary, and perhaps in the lists."""
    folder = real_data("name-origins")
    (names, relations), lists = read_wiktionary(folder), read_well_known()
    lexicon, letters = build_lexicon(
        count_births(folder.parent, every_name=True),
        names[~is_held(names)],
        relations,
        lists[~(is_held(lists) & of_lists)],
        read_pronunciations(cmudict),
    )
    vars(lexicon)["letter_model"] = letters
    return replace(NameFacts.builtin(), lexicon=lexicon)


def lists_by(facts: NameFacts, asked: list[Request]) -> Iterator[list[str]]:
    catalogue = NameCatalogue(facts=facts)
    for _, sex, liked in asked:
        allowed = np.flatnonzero(catalogue.still_given & catalogue.mask(NameFilter.of(sex=sex)))
        ranking = allowed[np.argsort(-catalogue.scores(liked, sex=sex)[allowed])[:500]]
        yield [str(catalogue.names[at]) for at in ranking[catalogue.varied(ranking, K, liked)]]


def lists_of_release(python: Path, asked: list[Request]) -> Iterator[list[str]]:
    command = [str(python), "-I", "-c", ASK]
    yield from json.loads(subprocess.check_output(command, input=json.dumps(asked), text=True))


def shares(
    lists: Iterator[list[str]], asked: list[Request], dictionary: pd.DataFrame
) -> "pd.Series[float]":
    """For each people, the share of suggestions that the dictionary lists under it."""
    theirs = dictionary.groupby("people")["key"].agg(set)
    own = [
        np.mean([key in theirs[request.people] for key in plain_keys(names).astype(str)])
        for request, names in zip(asked, lists, strict=True)
    ]
    return pd.Series(own).groupby(np.array([request.people for request in asked])).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dictionary", type=Path)
    parser.add_argument("cmudict", type=Path)
    parser.add_argument("--before", type=Path)
    parser.add_argument("--part", choices=["tune", "report"], default="report")
    given = parser.parse_args()
    dictionary, columns = read_dictionary(given.dictionary), {}
    askable = peculiar(dictionary)
    held = askable[is_held(askable)]
    for kind, names, facts in (
        ("Commonest", askable, NameFacts.builtin()),
        ("Not in Wiktionary", held, held_out_facts(given.cmudict, of_lists=False)),
        ("In no source", held, held_out_facts(given.cmudict, of_lists=True)),
    ):
        asked = list(requests(names, given.part))
        columns[kind] = shares(lists_by(facts, asked), asked, dictionary)
        if given.before:
            before = lists_of_release(given.before, asked)
            columns[f"{kind}, before"] = shares(before, asked, dictionary)
    table = pd.DataFrame(columns)
    table = pd.concat([table, table.agg(["mean", "min"])]).map("{:.0%}".format)
    print_table(["People", *columns], table.itertuples())


if __name__ == "__main__":
    main()
