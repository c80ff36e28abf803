"""Looking at the graph: Cypher queries for Neo4j and its Browser, and pictures without a server."""

from graphrec.explore.pictures import draw, export_graphml, neighbourhood
from graphrec.explore.queries import Query, ask, library

__all__ = ["Query", "ask", "draw", "export_graphml", "library", "neighbourhood"]
