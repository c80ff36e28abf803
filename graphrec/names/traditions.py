"""Naming traditions that birth counts cannot tell apart, from a short model-labelled list."""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from graphrec.names.sounds import Keys


def traditions_of(keys: Keys) -> NDArray[np.uint32]:
    """For each plain key, one bit for each tradition that lists it."""
    _, listed, bits = _table()
    at = np.minimum(np.searchsorted(listed, keys), len(listed) - 1)
    return np.where(listed[at] == keys, bits[at], np.uint32(0))


def tradition_named(bits: int) -> str:
    """The first of some traditions."""
    return next(label for bit, label in enumerate(_table()[0]) if bits >> bit & 1)


@cache
def _table() -> tuple[list[str], Keys, NDArray[np.uint32]]:
    text = (files("graphrec.names") / "data" / "traditions.txt").read_text("utf-8")
    labels: list[str] = []
    bits: dict[str, int] = {}
    for paragraph in text.split("\n\n")[1:]:
        label, _, names = paragraph.partition(":")
        for key in names.lower().split():
            bits[key] = bits.get(key, 0) | 1 << len(labels)
        labels.append(label)
    keys = sorted(bits)
    return labels, np.array(keys, np.bytes_), np.array([bits[key] for key in keys], np.uint32)
