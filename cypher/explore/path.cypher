// Strongest path
// A chain of strong edges from one name to another.
// From each end it follows up to three STRONGEST edges, and takes the meeting with the lowest sum
// of ranks. If the ends do not meet so, it takes the fewest STRONGEST edges in either direction.
//   name: where it starts
//   other: where it ends
// :params {"name": "annetje", "other": "william"}
UNWIND [toString($name), toString($other)] AS typed
MATCH (graph:Graphrec {id: 'graph', state: 'ready'})
MATCH (seed:Name {key: CASE WHEN graph.given_names
  THEN toLower(toUpper(normalize(
    reduce(plain = trim(typed), mark IN split('’‘ʼ`´', '') | replace(plain, mark, "'")), NFKC)))
  ELSE typed END})
WITH collect(DISTINCT seed) AS ends WHERE size(ends) = 2
WITH ends[0] AS first, ends[1] AS last
CALL (first, last) {
  UNWIND [first, last] AS origin
  MATCH half = (origin)-[:STRONGEST*0..3]->(middle)
  WITH origin, middle, nodes(half) AS names,
    reduce(sum = 0, edge IN relationships(half) | sum + edge.rank) AS ranks
  ORDER BY origin = last, ranks, size(names), [name IN names | name.index]
  WITH origin, middle, head(collect({names: names, ranks: ranks})) AS best
  ORDER BY origin = last
  WITH middle, collect(best) AS halves WHERE size(halves) = 2
  RETURN halves[0].names + tail(reverse(halves[1].names)) AS chain,
    halves[0].ranks + halves[1].ranks AS cost
  UNION ALL
  MATCH long = shortestPath((first)-[:STRONGEST*..30]-(last))
  RETURN nodes(long) AS chain, null AS cost
}
// A null cost sorts last.
WITH chain ORDER BY cost, size(chain), [name IN chain | name.index] LIMIT 1
UNWIND range(1, size(chain) - 1) AS step
WITH step, chain[step - 1] AS name, chain[step] AS next
OPTIONAL MATCH (name)-[edge:CO_OCCURS]-(next)
RETURN step, name, next, edge AS users ORDER BY step
