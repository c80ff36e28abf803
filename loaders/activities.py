"""What users did, and which activities play the paper's parts."""

import pandas as pd

from graphrec.errors import UsageError
from graphrec.ids import name_key
from graphrec.loaders.cells import Cells, categorical
from graphrec.loaders.given_names import merge_spellings
from graphrec.loaders.identifiers import parse_ids
from graphrec.log import OPINIONS

_DEFAULTS = {"target": "ENTER_SEARCH", "favourite": "ADD_FAVORITE"}


def parse_activities(cells: Cells) -> pd.Categorical:
    """Activities as text, one spelling each, with the reserved ones in lower case."""
    activities = merge_spellings(parse_ids(cells, typed=True))
    spellings = activities.categories
    lower = spellings.str.lower()
    return categorical(activities.codes, spellings.where(~lower.isin(OPINIONS), lower))


def activity_for(part: str, wanted: str | None, events: pd.DataFrame) -> str | None:
    """The log's spelling of the activity that is to be the "target" or the "favourite"."""
    activities: list[str] = list(events["activity"].cat.categories) if "activity" in events else []
    spellings = {name_key(activity): activity for activity in activities}
    found = spellings.get(name_key(_DEFAULTS[part] if wanted is None else wanted))
    if found is None and wanted is not None:
        has = (
            f"The log has: {', '.join(sorted(activities)[:30])}."
            if activities
            else "The log has no activities: name their column with activity= (--activity-column)."
        )
        raise UsageError(f"{part}= (--{part}) names the activity {wanted!r}. {has}")
    return found
