// Bridges between two tastes
// The names close to both of two lists, ranked by the side from which they are farther.
// Closeness adds up the routes of one or two STRONGEST edges, each edge counting 1 / (rank + 1).
//   names: one taste
//   others: the other taste
//   k: how many rows
// :params {"names": ["annetje", "cornelis"], "others": ["mary", "william"], "k": 10}
WITH [$names, $others] AS tastes
UNWIND [0, 1] AS side
UNWIND toStringList(tastes[side]) AS typed
MATCH (graph:Graphrec {id: 'graph', state: 'ready'})
MATCH (seed:Name {key: CASE WHEN graph.given_names
  THEN toLower(toUpper(normalize(
    reduce(plain = trim(typed), mark IN split('’‘ʼ`´', '') | replace(plain, mark, "'")), NFKC)))
  ELSE typed END})
WITH side, collect(DISTINCT seed) AS taste ORDER BY side
WITH collect(taste) AS tastes
UNWIND [0, 1] AS side
UNWIND tastes[side] AS seed
MATCH route = (seed)-[:STRONGEST*1..2]->(bridge) WHERE NOT bridge IN tastes[0] + tastes[1]
WITH side, bridge, reduce(part = 1.0, edge IN relationships(route) | part / (edge.rank + 1))
  / size(tastes[side]) AS part
WITH bridge, sum(part * (1 - side)) AS to_names, sum(part * side) AS to_others
WHERE to_names > 0 AND to_others > 0
RETURN bridge.name AS name, to_names, to_others
ORDER BY round(CASE WHEN to_names < to_others THEN to_names ELSE to_others END, 12) DESC,
  bridge.index LIMIT toInteger($k)
