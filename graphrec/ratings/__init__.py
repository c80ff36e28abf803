"""Ordering given items by the rating that a user would give them."""

from graphrec.ratings.ranker import RatingsRanker

__all__ = ["RatingsRanker"]
