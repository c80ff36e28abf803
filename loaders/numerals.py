"""Numbers as people write them: 4.5, 4,5, 1,234.5, 1.234,5 or 1 234."""

import numpy as np
import pandas as pd

from graphrec.loaders.cells import (
    CellError,
    Cells,
    Codes,
    Values,
    as_text,
    distinct,
    matches,
    means_missing,
    refuse,
)

_INTEGER = r"-?(?:[0-9]{1,18}|[1-8][0-9]{18})"
_PLAIN = str.maketrans("０１２３４５６７８９．，－−’\xa0\u202f", "0123456789.,--'  ", "$€£¥")


class NotANumberError(CellError):
    """A cell that is no number in any spelling."""


def _pattern(decimal: str, thousands: str) -> str:
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}([{thousands} '][0-9]{{3}})+"
    return f"[-+]?(({whole})([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][-+]?[0-9]{{1,2}})?"


def parse_numbers(cells: Cells, *, separator: str | None = None) -> Cells:
    """Cells as integers if all are whole and present, and otherwise as floats.

    One decimal mark must fit the whole column. 1,234 alone fits both and is refused; so is 1.234
    in a file whose `separator` is the semicolon, which goes with decimal commas.
    """
    if cells.dtype.kind in "iufb":
        whole = cells.dtype.kind != "f" and not cells.hasnans
        return cells.astype("int64" if whole else "float64")
    # Timestamps are nearly all distinct, so finding the distinct ones would save nothing.
    if cells.dtype == "str" and cells.str.fullmatch(_INTEGER).all():
        return cells.astype("int64[pyarrow]").astype("int64")
    codes, values = distinct(cells)
    text = _plain_digits(as_text(values))
    missing = means_missing(text)
    numbers = _to_numbers(codes, text.where(~missing, "0"), separator).to_numpy()
    if missing.any() or (codes < 0).any():
        numbers = np.append(np.where(missing, np.nan, numbers), np.nan)
    return pd.Series(numbers[codes], index=cells.index, name=cells.name)


def _plain_digits(text: Values) -> Values:
    """Without currency signs, and with full-width digits and typographic marks as ASCII."""
    if matches(text, "[ -#%-~]*").all():
        return text
    plain: Values = text.str.translate(_PLAIN).str.strip()
    return plain


def _to_numbers(codes: Codes, text: Values, separator: str | None) -> Values:
    point, comma = matches(text, _pattern(".", ",")), matches(text, _pattern(",", "."))
    try:
        refuse(~(point | comma), codes, text, "is not a number.")
    except CellError as error:
        raise NotANumberError(str(error), error.position) from None
    if not comma.all():
        refuse(~point, codes, text, "has a decimal comma, but other cells have a decimal point.")
    elif point.all():
        refuse(
            np.asarray(text.str.contains("[,.]" if separator == ";" else ",")),
            codes,
            text,
            "may have a decimal mark or a thousands separator. "
            "Save the column without thousands separators, or with another number of decimals.",
        )
    thousands = "," if point.all() else "."
    plain = text.str.replace(f"[{thousands} ']|^\\+", "", regex=True)
    plain = plain.str.replace(",", ".")
    if matches(plain, _INTEGER).all():
        return plain.astype("int64[pyarrow]").astype("int64")
    return plain.astype("float64")
