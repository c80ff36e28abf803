import pandas as pd
import pytest

from graphrec.loaders import read_nameling, read_nameling_held_out

LOG = """\
23\tADD_FAVORITE\tmax\t13397796050
23\tENTER_SEARCH\t"carsten\t1339779606
23\tLINK_CATEGORY_SEARCH\tGerman names\t1339779607
24\tENTER_SEARCH\tJan\t1339779608
24\tLINK_SEARCH\talromano"\t1339779609
"""


@pytest.mark.parametrize("header", ["", "userId\tactivity\tname\ttimestamp\n"])
def test_the_papers_cleaning(tmp_path, header):
    (tmp_path / "log").write_text(header + LOG)
    (tmp_path / "known").write_text("Max\r\njan\r\n\r\nCarsten\r\n")
    log = read_nameling(tmp_path / "log", tmp_path / "known")
    assert list(log.events.itertuples(index=False, name=None)) == [
        (23, "max", pd.Timestamp("2012-06-15 17:00:05Z"), "ADD_FAVORITE"),
        (24, "Jan", pd.Timestamp("2012-06-15 17:00:08Z"), "ENTER_SEARCH"),
    ]
    assert (log.names, log.target, log.favourite) == (True, "ENTER_SEARCH", "ADD_FAVORITE")
    assert log.report.rows == 5
    assert log.report.left_out == {"LINK_CATEGORY_SEARCH": 1, "not a known name": 2}


def test_without_a_list_every_typed_string_stays(tmp_path):
    (tmp_path / "log").write_text(LOG)
    items = read_nameling(tmp_path / "log").events["item"]
    assert items.tolist() == ["max", '"carsten', "Jan", 'alromano"']


@pytest.mark.parametrize("header", ["", "userId\tname_1\tname_2\n"])
def test_held_out_names(tmp_path, header):
    (tmp_path / "test").write_text(header + "23\tandreas\trobert\n24\tNan\n")
    assert read_nameling_held_out(tmp_path / "test").to_dict("list") == {
        "user": [23, 23, 24],
        "item": ["andreas", "robert", "Nan"],
    }
