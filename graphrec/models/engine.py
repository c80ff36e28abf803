"""A fitted model on a store: requests in, full lists out."""

from dataclasses import dataclass

from graphrec.graph.rows import Rows
from graphrec.models.base import Model, Reading
from graphrec.models.popular import continued
from graphrec.models.requests import Requests
from graphrec.store.base import Bundle, Store


@dataclass(frozen=True)
class Engine:
    store: Store
    model: Model
    bundle: Bundle

    def read(self, requests: Requests) -> Reading:
        return Reading(self.store, self.bundle, requests, self.model.reads)

    def rank(self, requests: Requests, k: int) -> Rows:
        """Exactly min(k, eligible) items a request. Popularity fills what the model leaves."""
        reading = self.read(requests)
        k = min(k, len(reading.catalogue))
        return continued(self.model.rank(reading, k), reading, reading.catalogue.most_popular, k)
