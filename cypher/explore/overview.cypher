// Overview
// How large the graph is. There is no row until a load has finished.
// :params {}
MATCH (graph:Graphrec {id: 'graph', state: 'ready'})
RETURN graph.users AS users, graph.names AS names,
  COUNT { ()-[:INTERACTED]->() } AS events, COUNT { ()-[:CO_OCCURS]->() } AS pairs,
  graph.given_names AS given_names
