"""Looking at the graph: Cypher queries for Neo4j and its Browser, and pictures without a server."""

from graphrec.explore.graphml import export_graphml
from graphrec.explore.pictures import draw, neighbourhood
from graphrec.explore.queries import Query, ask, library

__all__ = ["Query", "ask", "draw", "export_graphml", "library", "neighbourhood"]
