"""Derive the shipped table of name facts.

    python scripts/build_name_facts.py names.zip namesbystate.csv cmudict.dict

The first two files are the US Social Security Administration's national and state birth counts,
in any form that `read_births` reads. The third is the CMU Pronouncing Dictionary.
"""

import argparse
from pathlib import Path

import numpy as np

from graphrec.loaders.births import read_births
from graphrec.names.facts import NameFacts

TABLE = Path(__file__).parents[1] / "graphrec" / "names" / "data" / "us.npz"
MIN_BIRTHS = 30  # Most spellings below this are slips, and they would take the table past 2 MB.


def read_dictionary(path: Path) -> dict[str, list[str]]:
    """Each word's first pronunciation; the others are listed as `word(2)`, which is no name."""
    lines = (line.partition("#")[0].split() for line in path.read_text("utf-8").splitlines())
    return {word: phones for word, *phones in lines}


def main() -> None:
    parser = argparse.ArgumentParser(description="Derive the shipped table of name facts.")
    for source in ("national", "states", "dictionary"):
        parser.add_argument(source, type=Path)
    sources = parser.parse_args()
    facts = NameFacts.from_births(
        read_births(sources.national),
        regional=read_births(sources.states),
        dictionary=read_dictionary(sources.dictionary),
        min_births=MIN_BIRTHS,
    )
    np.savez_compressed(TABLE, allow_pickle=False, **facts.to_parts())
    print(f"{facts}: {TABLE.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
