// To convergence: the default 20 iterations leave ranks several percent off.
CALL gds.graph.project($projection, 'Name', {
  CO_OCCURS: {orientation: 'UNDIRECTED', properties: 'weight'}
}) YIELD graphName
CALL gds.pageRank.stream(graphName, {
  relationshipWeightProperty: 'weight', dampingFactor: $damping,
  maxIterations: 200, tolerance: 1e-11
}) YIELD nodeId, score
WITH gds.util.asNode(nodeId) AS n, score
WHERE n.users > 0 AND n.graphrec
RETURN collect(n.index) AS indices, collect(score) AS scores
