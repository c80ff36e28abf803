// Each node is looked up once; `source` and `target` are places in the lists of nodes.
// A property whose list is null is left out.
WITH
  COLLECT { UNWIND $sources AS index MATCH (n:Name {index: index}) RETURN n } AS sources,
  COLLECT { UNWIND $targets AS index MATCH (n:Name {index: index}) RETURN n } AS targets
UNWIND range(0, size($source) - 1) AS at
WITH at, sources[$source[at]] AS a, targets[$target[at]] AS b
CREATE (a)-[:$($type) {
  weight: $weight[at], browsed: $browsed[at], typed: $typed[at], rank: $rank[at]
}]->(b)
