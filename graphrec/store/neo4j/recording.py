"""One change as one transaction: lock, read the users, work out the difference, write it."""

from collections import Counter
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphrec.errors import StoreError
from graphrec.graph.changes import Change, Forget, NewEvent, Record, Retract, latest_on, with_event
from graphrec.graph.compiled import chunks
from graphrec.graph.counts import distinct_before_and_after, membership_changes
from graphrec.graph.events import ANY, Events
from graphrec.graph.relations import FOLLOWED_BY, Relation, edge_changes
from graphrec.graph.vocabulary import UNKNOWN
from graphrec.ids import Id, id_key
from graphrec.store.neo4j.connection import Run
from graphrec.store.neo4j.layout import WEIGHTS, event_properties, pair_relations
from graphrec.store.neo4j.mirror import Mirror

_CHANGES_A_STATEMENT = 50_000


def apply_change(run: Run, mirror: Mirror, change: Change) -> int:
    """Make a change, and say how many events it added or removed.

    The mirror only ever takes in what is committed, so a transaction may fail or be run again.
    """
    match change:
        case Record(events):
            seen = {known["id"] for known in run("receipts", ids=[event.id for event in events])}
            draft = _Draft(run, mirror, [event.user for event in events if event.id not in seen])
            for event in events:
                if event.id not in seen:
                    seen.add(event.id)
                    draft.add(event)
        case Retract(id_, user, item, _) if user is None or item is None:
            places = [known for known in run("receipts", ids=[id_]) if known["user"] is not None]
            draft = _Draft(run, mirror, [place["user"] for place in places])
            for place in places:
                draft.remove(place["user"], place["order"])
        case Retract(_, user, item, activity) if user is not None and item is not None:
            run("lock")
            draft = _Draft(run, mirror, [user])
            index = mirror.catalogue.items.index(item)
            draft.remove(user, latest_on(draft.person(user).after, index, activity, draft.schema))
        case Forget(user):
            run("lock")
            draft = _Draft(run, mirror, [user])
            draft.forget(user)
    return draft.write(run)


@dataclass
class _Person:
    index: int
    before: Events
    after: Events


class _Draft:
    """Some users' events as they are and as they will be, with any new users and names."""

    def __init__(self, run: Run, mirror: Mirror, users: list[Id]) -> None:
        keys = list(dict.fromkeys(map(id_key, users)))
        index, histories, _ = mirror.people(run, keys)
        self._people = {
            key: _Person(int(index[at]), histories.timeline(at), histories.timeline(at))
            for at, key in enumerate(keys)
        }
        self._mirror = mirror
        self.schema = deepcopy(mirror.catalogue.schema)
        self._ids: dict[int, str] = {}
        self._new_users: list[dict[str, Any]] = []
        self._new_names: dict[str, dict[str, Any]] = {}
        self._forgotten: list[int] = []

    def person(self, user: Id) -> _Person:
        return self._people[id_key(user)]

    def add(self, event: NewEvent) -> None:
        header, person = self._mirror.header, self.person(event.user)
        if person.index == UNKNOWN:
            person.index = header["indexed_users"] + len(self._new_users)
            id_ = self._mirror.user_ids.conformed(event.user)
            user = {"index": person.index, "graphrec": True, "key": id_key(id_), "id": id_}
            self._new_users.append(user)
        order = header["issued"] + len(self._ids)
        self._ids[order] = event.id
        person.after = with_event(person.after, event, self._item(event.item), order, self.schema)

    def remove(self, user: Id, order: int | None) -> None:
        person = self.person(user)
        person.after = person.after[person.after["order"] != order]

    def forget(self, user: Id) -> None:
        if (person := self.person(user)).index != UNKNOWN:
            person.after = person.after[:0]
            self._forgotten.append(person.index)

    def write(self, run: Run) -> int:
        people = [each for each in self._people.values() if len(each.before) != len(each.after)]
        if not people and not self._forgotten:
            return 0
        header = self._mirror.header
        width = len(self._mirror.catalogue) + len(self._new_names)
        difference = _Difference([*pair_relations(self.schema), FOLLOWED_BY], width)
        users = [self._revision(person, difference) for person in people]
        run(
            "apply",
            header={
                "version": [header["version"][0] + 1, len(difference.popularity)],
                "users": header["users"] + len(self._new_users) - len(self._forgotten),
                "indexed_users": header["indexed_users"] + len(self._new_users),
                "names": width,
                "issued": header["issued"] + len(self._ids),
                "activities": self.schema.activities[1:],
            },
            new_names=list(self._new_names.values()),
            new_users=self._new_users,
            users=users,
            names=list(difference.popularity.items()),
        )
        difference.write_edges(run)
        for index in self._forgotten:
            if not run("delete_user", index=index)[0]["deleted"]:
                raise StoreError(
                    "A relationship that graphrec did not write touches this user, so nothing was "
                    "removed. Delete that relationship, then forget the user."
                )
        return sum(abs(len(person.after) - len(person.before)) for person in people)

    def _item(self, item: Id) -> int:
        known = self._mirror.catalogue.items
        if (index := known.index(item)) != UNKNOWN:
            return index
        key, index = known.key(item), len(known) + len(self._new_names)
        node = {"index": index, "users": 0, "graphrec": True, "key": key}
        return int(self._new_names.setdefault(key, node | {"name": known.conformed(item)})["index"])

    def _revision(self, person: _Person, difference: "_Difference") -> dict[str, Any]:
        before, after = person.before, person.after
        added = after[~np.isin(after["order"], before["order"])]
        removed = before[~np.isin(before["order"], after["order"])]
        difference.touch([*added["item"].tolist(), *removed["item"].tolist()])
        columns = event_properties(added, self._ids, self.schema)
        return {
            "index": person.index,
            "names": len(set(after["item"][after["scope"] != 0].tolist())),
            "liked": difference.add(before, after),
            "added": [
                {"item": item, "properties": {name: column[at] for name, column in columns.items()}}
                for at, item in enumerate(added["item"].tolist())
            ],
            "removed": removed["order"].tolist(),
        }


class _Difference:
    """What a change does to the counts. `popularity` has an entry for every name it touches."""

    def __init__(self, relations: list[Relation], width: int) -> None:
        self._width = width
        self._edges: dict[Relation, Counter[tuple[int, int]]] = {r: Counter() for r in relations}
        self.popularity: Counter[int] = Counter()

    def touch(self, items: list[int]) -> None:
        self.popularity.update(dict.fromkeys(items, 0))

    def add(self, before: Events, after: Events) -> list[int]:
        """Take in a change to one user's events, and return the items they now count for."""
        for relation, weights in self._edges.items():
            old, new = distinct_before_and_after(before, after, self._width, relation.scope)
            source, target, weight = edge_changes(relation, old, new)
            self.touch(np.union1d(source, target).tolist())
            once = slice(None) if relation.direction else source < target
            pairs = zip(source[once].tolist(), target[once].tolist(), strict=True)
            weights.update(dict(zip(pairs, weight[once].tolist(), strict=True)))
        old, new = distinct_before_and_after(before, after, self._width, ANY)
        items, delta = membership_changes(old, new)
        self.popularity.update(dict(zip(items.tolist(), delta.tolist(), strict=True)))
        return new

    def write_edges(self, run: Run) -> None:
        held = [self._edges.get(relation) for relation in WEIGHTS]
        pairs = [
            [*pair, *(None if weights is None else weights[pair] for weights in held)]
            for pair in set[tuple[int, int]]().union(*filter(None, held))
        ]
        sequences = [[*pair, weight] for pair, weight in self._edges[FOLLOWED_BY].items() if weight]
        for name, changes in (("change_pairs", pairs), ("change_sequences", sequences)):
            for some in chunks(len(changes), _CHANGES_A_STATEMENT) if changes else ():
                run(name, changes=changes[some])
