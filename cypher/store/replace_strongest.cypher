// Rewrite the names whose strongest edges have changed, leaving out any edge that has since gone.
UNWIND range(0, size($index) - 1) AS at
MATCH (a:Name {index: $index[at]})
WITH a, $strongest[at] AS strongest
WHERE strongest <> COLLECT { MATCH (a)-[r:STRONGEST]->(b) RETURN b.index ORDER BY r.rank }
CALL (a) {
  MATCH (a)-[r:STRONGEST]->(:Name)
  DELETE r
}
UNWIND range(1, size(strongest)) AS rank
MATCH (b:Name {index: strongest[rank - 1]})
WITH a, b, rank
WHERE EXISTS { (a)-[:CO_OCCURS]-(b) }
CREATE (a)-[:STRONGEST {rank: rank}]->(b)
