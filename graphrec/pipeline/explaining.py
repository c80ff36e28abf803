"""Why an item would be recommended, in plain words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from graphrec.errors import UnknownItemError
from graphrec.graph.domain import Item, Profile
from graphrec.graph.relations import CO_OCCURS
from graphrec.graph.vocabulary import UNKNOWN
from graphrec.ids import Id
from graphrec.pipeline.filtering import allowed_for, allowed_items
from graphrec.pipeline.recommending import with_stored
from graphrec.pipeline.resolving import CatalogueView, not_found
from graphrec.pipeline.scoring import Scorer
from graphrec.sparse.rows import WHOLE
from graphrec.store.base import UserBatch

_MOST_SENTENCES = 3
_FEWEST_BESIDE_CONTENT = 3  # Fewer people than this are not why a model by content chose an item.


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """Why an item is recommended. `print` shows it in words.

    Attributes:
        item: the item, as the catalogue writes it.
        sentences: the strongest reasons first.
        edges: each `item` of the history with `count`, the users who have both it and this item.
        shares: each signal's SHAP share of the reranker's score. They are signed, and their
            sizes sum to 1. Empty where no reranker orders the list.

    Examples:
        >>> import graphrec
        >>> why = graphrec.builtin_names().explain("Gladys", ["Mildred"])
        >>> why.to_dict()["item"]
        'Gladys'
    """

    item: Id
    sentences: list[str]
    edges: pd.DataFrame
    shares: dict[str, float]

    def to_dict(self) -> dict[str, Any]:
        """Convert it for JSON.

        Returns:
            Its attributes as plain values.

        Examples:
            >>> Explanation("Anna", ["2 people liked Anna"], pd.DataFrame(), {}).to_dict()["edges"]
            []
        """
        edges = self.edges.to_dict("records")
        return {
            "item": self.item,
            "sentences": self.sentences,
            "edges": edges,
            "shares": self.shares,
        }

    def __str__(self) -> str:
        lines = [f"Why {self.item}?", *(f"  {sentence}" for sentence in self.sentences)]
        shares = sorted(self.shares.items(), key=lambda share: -abs(share[1]))
        if weighty := [f"  {share:+5.0%}  {what}" for what, share in shares if abs(share) >= 0.005]:
            lines += ["What counted for and against it:", *weighty]
        return "\n".join(lines)

    __repr__ = __str__


def explain(
    scorer: Scorer, stored: UserBatch, item: Id, history: list[Id], query: Mapping[str, Any]
) -> Explanation:
    view, model = scorer.view, scorer.model
    target, profile = view.require(item), view.profile(history, query)
    request = scorer.requests(scorer.asker(stored, profile), allowed_items(view, query), query)
    profile = with_stored(view, profile, request)
    doubts = [not_found(*doubt) for doubt in view.corrections(profile.unknown).items()]
    if doubts and not profile.liked + profile.partner:
        raise UnknownItemError(doubts[0])

    sentences: list[str] = []
    shares: dict[str, float] = {}
    both = scorer.for_both(request, profile, allowed_for(view, profile, request.allowed))
    if view.in_log(target) and not scorer.is_cold(both, profile)[0]:
        context = scorer.context(request)
        sentences = model.reasons(context, target.at)
        shares = {what: float(share) for what, share in model.explain(context, target.at).items()}

    name, verb = view.shown(target), view.wording.verb
    own, partner = (_other_than(target, side) for side in (profile.liked, profile.partner))
    # The asker is not among the people who also chose it.
    chosen = set(scorer.requests(stored, request.allowed, {}).liked.column.tolist())
    chosen = chosen if target.at in chosen else set()
    edges = _edges(scorer, target, _other_than(target, own + partner), chosen)
    fewest = _FEWEST_BESIDE_CONTENT if model.by_content else 1
    strongest = edges[edges["count"] >= fewest].head(_MOST_SENTENCES * model.cites_edges)
    titles = {view.shown(item): view.titled(item) for item in own + partner if len(strongest)}
    sentences += [
        f"{_people(count)} who {verb} {titles[other]} also {verb} {view.titled(target)}"
        for other, count in strongest.itertuples(index=False, name=None)
    ]
    if model.by_content or (model.cites_edges and not len(strongest)):
        [by_content] = content_reasons(view, replace(profile, liked=own, partner=partner), [name])
        sentences = by_content + sentences if model.by_content else sentences + by_content
    sentences = sentences or [_popularity(view, target, fewest, bool(chosen))]
    return Explanation(name, sentences + doubts, edges, shares)


def content_reasons(view: CatalogueView, profile: Profile, targets: list[Id]) -> list[list[str]]:
    """For each of some items, what it shares with the nearest of each person's items."""
    sides = [
        view.domain.reasons(targets, [view.shown(item) for item in side], profile)
        for side in (profile.liked, profile.partner)
    ]
    return [list(dict.fromkeys(filter(None, pair))) for pair in zip(*sides, strict=True)]


def _other_than(target: Item, items: list[Item]) -> list[Item]:
    """Each item once, but for the target."""
    distinct = {item if item.at == UNKNOWN else item.at: item for item in items}
    distinct.pop(target if target.at == UNKNOWN else target.at, None)
    return list(distinct.values())


def _edges(scorer: Scorer, target: Item, liked: list[Item], chosen: set[int]) -> pd.DataFrame:
    view, both = scorer.view, {}
    if liked and target.at != UNKNOWN and view.popularity[target.at]:
        rows = scorer.store.rows([CO_OCCURS], np.array([target.at], np.int32), WHOLE)[CO_OCCURS]
        both = dict(zip(*(cells.tolist() for cells in rows.row(target.at)), strict=True))
    edges = pd.DataFrame(
        {
            "item": [view.shown(item) for item in reversed(liked)],
            "count": np.array(
                [max(both.get(item.at, 0) - (item.at in chosen), 0) for item in reversed(liked)],
                np.int64,
            ),
        }
    )
    if view.public:
        edges = edges[edges["count"] >= view.min_users]
    return edges.sort_values("count", ascending=False, kind="stable", ignore_index=True)


def _popularity(view: CatalogueView, target: Item, fewest: int, own: bool) -> str:
    name, verb = view.titled(target), view.wording.verb
    if target.at != UNKNOWN and (users := int(view.popularity[target.at]) - own) >= fewest:
        return f"{_people(users)} {verb} {name}"
    nobody = "Few people or none" if view.public else "Nobody else" if own else "Nobody"
    return view.domain.default_reason() or f"{nobody} {verb} {name} so far"


def _people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"
