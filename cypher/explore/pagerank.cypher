// Personalised PageRank
// Where a walker who keeps returning to some names spends their time.
// The walker takes STRONGEST edges in proportion to 1 / rank, with damping 0.85, among the 200
// nearest names within three steps. An edge that leaves those returns to the start.
//   names: where the walker starts
//   k: how many rows
// :params {"names": ["annetje", "cornelis"], "k": 10}
UNWIND toStringList($names) AS typed
MATCH (graph:Graphrec {id: 'graph', state: 'ready'})
MATCH (seed:Name {key: CASE WHEN graph.given_names
  THEN toLower(toUpper(normalize(
    reduce(plain = trim(typed), mark IN split('’‘ʼ`´', '') | replace(plain, mark, "'")), NFKC)))
  ELSE typed END})
WITH collect(DISTINCT seed) AS seeds
CALL (seeds) {
  UNWIND seeds AS seed
  MATCH route = (seed)-[:STRONGEST*0..3]->(near)
  WITH near, min(length(route)) AS steps ORDER BY steps, near.index
  WITH collect(near) AS nearest
  RETURN nearest[..size(seeds) + 200] AS names
}
// The transition matrix, as what flows into each place of `names`. The seeds have the first places.
CALL (names) {
  UNWIND range(0, size(names) - 1) AS place
  WITH place, names[place] AS name
  WITH place, name, [(name)-[edge:STRONGEST]->(next) | [next, 1.0 / edge.rank]] AS edges
  WITH place, name, edges, reduce(sum = 0.0, edge IN edges | sum + edge[1]) AS strength
  UNWIND edges + [[name, 0.0]] AS edge
  WITH edge[0] AS target, max(CASE WHEN edge[0] = name THEN place END) AS own,
    collect(CASE WHEN edge[1] > 0 THEN [place, 0.85 * edge[1] / strength] END) AS inflow
  WHERE own IS NOT NULL
  WITH inflow ORDER BY own
  RETURN collect(inflow) AS inflows
}
WITH seeds, names, reduce(visits = [name IN names | 0.0], round IN range(1, 100) |
  [place IN range(0, size(names) - 1) | reduce(
    sum = CASE WHEN place < size(seeds) THEN 1.0 ELSE 0.0 END,
    flow IN inflows[place] | sum + visits[flow[0]] * flow[1]
  )]
) AS visits
WITH seeds, names, visits, reduce(sum = 0.0, each IN toFloatList(visits) | sum + each) AS total
UNWIND range(size(seeds), size(names) - 1) AS place
WITH names[place] AS other, visits[place] / total AS pagerank
RETURN other.name AS name, pagerank
ORDER BY round(pagerank, 12) DESC, other.index LIMIT toInteger($k)
