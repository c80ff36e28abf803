import numpy as np
import pandas as pd
import pytest

from graphrec.errors import DataError, UsageError
from graphrec.loaders import read_attributes

CLEAN = "item,title,price,zip\n101,Café,1250.75,01234\n102,Nan,,90210\n103,,3,\n"
EXPECTED = pd.DataFrame(
    {
        "item": [101, 102, 103],
        "title": ["Café", "Nan", None],
        "price": [1250.75, np.nan, 3],
        "zip": ["01234", "90210", None],
    }
)


@pytest.fixture
def read(tmp_path):
    def read(text, kind="item", **options):
        (tmp_path / "table.csv").write_text(text, encoding=options.get("encoding", "utf-8"))
        return read_attributes(tmp_path / "table.csv", kind, **options)

    return read


VARIANTS = {
    "clean": CLEAN,
    "German Excel": CLEAN.replace(",", ";").replace("1250.75", "1.250,75 €"),
    "currency": CLEAN.replace("1250.75", '"$1,250.75"'),
    "title": "Item\n\nPrice list by item\n" + CLEAN,
    "plain id": CLEAN.replace("item", "ID"),
    "ids as floats": CLEAN.replace("101", "101.0") + ",,,\n",
    "repeated row": CLEAN + "101,Café,1250.75,01234\n",
    "NULL": CLEAN.replace(",,", ",NULL,"),
    "spreadsheet error": CLEAN.replace("Nan,", "Nan,#DIV/0!"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
}


@pytest.mark.parametrize("text", VARIANTS.values(), ids=VARIANTS)
def test_variant_gives_the_clean_result(read, text):
    pd.testing.assert_frame_equal(read(text), EXPECTED)


def test_column_and_encoding_by_argument(read):
    text = CLEAN.replace("item", "Nr.")
    pd.testing.assert_frame_equal(read(text, column="nr", encoding="cp1252"), EXPECTED)


def test_a_dataframe_keeps_its_types():
    frame = pd.DataFrame({"User-ID": ["1", "2"], "code": ["10", "20"], "paid": [True, False]})
    expected = frame.rename(columns={"User-ID": "user"})
    pd.testing.assert_frame_equal(read_attributes(frame.set_axis([5, 3]), "user"), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,age\n1,30\n2,40\n1,31\n", "line 4: user 1 has age '31' here and '30' above"),
        ("who,age\n1,30\n", "--users-id"),
        ("user,age,age\n1,2,3\n", "two columns"),
        ("user,age\n", "no users"),
        ("user;km\n1;1,234\n", "line 2.*thousands"),
    ],
)
def test_errors(read, text, message):
    with pytest.raises(DataError, match=message):
        read(text, "user")


def test_kind_is_user_or_item(read):
    with pytest.raises(UsageError, match="kind"):
        read(CLEAN, "items")
