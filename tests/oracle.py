"""Every relation and model again, slowly and obviously, from the definitions in the docs."""

import math
from collections import Counter, defaultdict
from itertools import combinations, permutations

import networkx as nx
import numpy as np

from tests.logs import OPINIONS


def any_activity(activity):
    return activity not in OPINIONS


def browsed(activity):
    return any_activity(activity) and activity != "ADD_FAVORITE"


def typed(activity):
    return activity in (None, "ENTER_SEARCH")


def single(value):
    """Scores are compared in single precision."""
    return float(np.float32(value))


def tanimoto(mine, theirs, _):
    return len(mine & theirs) / len(mine | theirs)


def log_likelihood_ratio(k11, k12, k21, k22):
    """Twice the sum of observed * ln(observed / expected)."""
    total = k11 + k12 + k21 + k22
    cells = [
        (k11, k11 + k12, k11 + k21),
        (k12, k11 + k12, k12 + k22),
        (k21, k21 + k22, k11 + k21),
        (k22, k21 + k22, k12 + k22),
    ]
    return 2 * sum(k * math.log(k * total / (row * column)) for k, row, column in cells if k)


def loglikelihood(mine, theirs, names):
    table = len(mine & theirs), len(mine - theirs), len(theirs - mine), names - len(mine | theirs)
    return 1 - 1 / (1 + log_likelihood_ratio(*table))


class Oracle:
    """Models give `{item: score}`, best first, for a user of the log."""

    def __init__(self, events):
        rows = events.astype(object).where(events.notna(), None).to_dict("records")
        self.users = list(dict.fromkeys(row["user"] for row in rows))
        self.items = list(dict.fromkeys(row["item"] for row in rows))
        self.timelines = defaultdict(list)
        for row in sorted(rows, key=lambda row: row.get("time", 0)):
            self.timelines[row["user"]].append((row["item"], row.get("activity")))
        self.popularity = Counter(item for user in self.users for item in self.distinct(user))

    def distinct(self, user, counted=any_activity):
        """The items that a user adds to the graph, in the order first met."""
        timeline = self.timelines[user]
        if len({item for item, activity in timeline if any_activity(activity)}) > 2000:
            return []
        return list(dict.fromkeys(item for item, activity in timeline if counted(activity)))

    def co_occurs(self, counted=any_activity):
        return Counter(
            pair for user in self.users for pair in permutations(self.distinct(user, counted), 2)
        )

    def followed_by(self):
        weights = Counter()
        for user in self.users:
            for (at, first), (later, second) in combinations(enumerate(self.distinct(user)), 2):
                if later - at <= 10:
                    weights[first, second] += round(1024 / math.sqrt(later - at))
        return weights

    def network(self):
        network = nx.Graph()
        network.add_nodes_from(self.popularity)
        network.add_weighted_edges_from((*pair, m) for pair, m in self.co_occurs().items())
        return network

    def refused(self, user):
        latest = {item: activity for item, activity in self.timelines[user] if activity in OPINIONS}
        return {item for item, opinion in latest.items() if opinion != "unban"}

    def liked(self, user):
        """A user's items with their numbers of events, the newest first."""
        refused, timeline = self.refused(user), reversed(self.timelines[user])
        return Counter(item for item, did in timeline if any_activity(did) and item not in refused)

    def ordered(self, scores):
        """Ties go to the item that the log met first."""
        return sorted(scores, key=lambda item: (-single(scores[item]), self.items.index(item)))

    def best(self, user, scores):
        barred = self.refused(user) | set(self.liked(user))
        kept = [item for item in self.ordered(scores) if item not in barred and scores[item] > 0]
        return {item: scores[item] for item in kept}

    def filled(self, ranked, filler):
        return ranked | {item: 0.0 for item in filler if item not in ranked}

    def popular(self, user):
        return self.best(user, self.popularity)

    def bags(self, counted=browsed, without_top=0):
        """The paper's C(i), for every i."""
        removed = self.ordered(self.popularity)[:without_top]
        bags = defaultdict(dict)
        for (i, j), m in self.co_occurs(counted).items():
            if i not in removed and j not in removed:
                bags[i][j] = m
        return bags

    def name_to_name(self, user, recency=False, counted=browsed, without_top=0):
        seeds = self.liked(user)
        if recency:
            seeds = {item: 0.6**age for age, item in enumerate(seeds)}
        removed = self.ordered(self.popularity)[:without_top]
        seeds = {item: weight for item, weight in seeds.items() if item not in removed}
        bags, chance = self.bags(counted, without_top), Counter()
        for i, weight in seeds.items():
            for j, m in bags[i].items():
                chance[j] += weight / sum(seeds.values()) * m / sum(bags[i].values())
        return self.best(user, chance)

    def user_based(self, user, measure):
        mine, similarity = set(self.liked(user)), {}
        for other in self.users:
            theirs = set(self.distinct(other))
            if other != user and mine & theirs:
                exact = measure(mine, theirs, len(self.popularity))
                similarity[other] = math.floor(exact * 2**20 + 0.5) / 2**20
        total = Counter()
        for other in sorted(similarity, key=lambda other: -similarity[other])[:100]:
            for item in self.distinct(other):
                total[item] += similarity[other]
        return self.best(user, total)

    def cosines(self):
        rows = defaultdict(dict)
        for (i, j), m in self.co_occurs().items():
            rows[i][j] = m / math.sqrt(self.popularity[i] * self.popularity[j])
        return rows

    def item_knn(self, user):
        rows = self.cosines()
        return self.best(user, sum((Counter(rows[item]) for item in self.liked(user)), Counter()))

    def ranks(self, restart=None):
        return nx.pagerank(self.network(), personalization=restart, tol=1e-15, max_iter=1000)

    def pagerank(self, user):
        parts = {item: math.frexp(rank) for item, rank in self.ranks().items()}
        to_20_bits = {item: round(m * 2**20) * 2.0 ** (e - 20) for item, (m, e) in parts.items()}
        return self.best(user, to_20_bits)

    def namerank(self, user):
        own, everyone = self.ranks(dict.fromkeys(self.liked(user), 1)), self.ranks()
        return self.best(user, {item: own[item] - everyone[item] for item in own})

    def fused(self, user, lists, weights=None):
        total = Counter()
        for ranked, weight in zip(lists, weights or [1 / len(lists)] * len(lists), strict=True):
            for rank, item in enumerate(list(ranked)[:1000], start=1):
                total[item] += weight * single(1 / rank)
        return self.best(user, total)

    def paper(self, user):
        m = [self.name_to_name(user, **settings) for settings in NAME_TO_NAME.values()]
        name_to_name = self.fused(user, [self.fused(user, m[at : at + 2]) for at in (0, 2, 4)])
        by_users = [self.user_based(user, loglikelihood), self.user_based(user, tanimoto)]
        user_based = self.filled(self.fused(user, by_users, [0.8, 0.2]), self.pagerank(user))
        return self.fused(user, [name_to_name, user_based], [0.8, 0.2])


NAME_TO_NAME = {
    "n2n-freq": {},
    "n2n-freq-es": {"counted": typed},
    "n2n-time": {"recency": True},
    "n2n-time-es": {"recency": True, "counted": typed},
    "n2n-time-notop5": {"recency": True, "without_top": 5},
    "n2n-time-notop10": {"recency": True, "without_top": 10},
}
