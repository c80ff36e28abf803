"""Recommends given names, and any other items, from a graph."""
