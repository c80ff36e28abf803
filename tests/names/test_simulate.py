import numpy as np
import pandas as pd
import pytest

from graphrec.errors import UsageError
from graphrec.ids import name_key
from graphrec.names.facts import NameFacts
from graphrec.names.simulate import ACTIVITIES, simulate
from graphrec.names.traits import Traits


@pytest.fixture(scope="module")
def log():
    return simulate()


def test_it_has_namelings_size_and_form(log):
    events = log.events
    names_a_user = events.drop_duplicates(["user", "item"]).groupby("user").size()
    assert (len(log), len(names_a_user), names_a_user.median()) == (260_000, 61_000, 3)
    assert 1_000 < names_a_user.max() <= 1_670
    assert 240_000 < names_a_user.sum() < len(log)
    assert 17_000 < events["item"].nunique() <= 17_500
    assert set(events["activity"]) == set(ACTIVITIES)
    assert events.groupby("user")["time"].diff().min() > pd.Timedelta(0)
    assert (log.names, log.target, log.favourite) == (True, "ENTER_SEARCH", "ADD_FAVORITE")
    assert "simulated" in str(log)


def test_users_have_tastes(log):
    item, user = log.events["item"].cat, log.events["user"].cat.codes.to_numpy()
    sex = Traits.of(list(item.categories), NameFacts.builtin()).main_sex[item.codes]
    same_sex, same_user = sex[1:] == sex[:-1], user[1:] == user[:-1]
    assert same_sex[same_user].mean() > same_sex[~same_user].mean() + 0.15


def test_the_seed_decides_the_log():
    first, again, other = (simulate(2_000, seed=seed).events for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_a_dense_log_with_invented_names_keeps_them_distinct():
    events = simulate(240_000, users=2_000, names=100_000).events
    names = events["item"].cat.categories
    assert events["user"].nunique() == 2_000
    assert len({name_key(name) for name in names}) == len(names) == events["item"].nunique()
    assert np.mean(Traits.of(list(names), NameFacts.builtin()).known) < 1


def test_the_smallest_log_has_one_event():
    assert len(simulate(1)) == 1


@pytest.mark.parametrize("sizes", [{"events": 0}, {"users": 300_000}, {"names": 2_000_000}])
def test_impossible_sizes_are_refused(sizes):
    with pytest.raises(UsageError):
        simulate(**sizes)
