// A weighted walk
// A random walk that takes each edge in proportion to its weight, and visits no name twice.
//   name: where it starts
//   steps: how far it goes, unless it gets stuck
// :params {"name": "maria", "steps": 8}
WITH toString($name) AS typed
MATCH (graph:Graphrec {id: 'graph', state: 'ready'})
MATCH (seed:Name {key: CASE WHEN graph.given_names
  THEN toLower(toUpper(normalize(
    reduce(plain = trim(typed), mark IN split('’‘ʼ`´', '') | replace(plain, mark, "'")), NFKC)))
  ELSE typed END})
WITH reduce(walk = [{to: seed}], step IN range(1, toInteger($steps)) | walk + COLLECT {
  WITH last(walk).to AS here, [stop IN walk | stop.to] AS visited
  MATCH (here)-[edge:CO_OCCURS]-(next) WHERE NOT next IN visited
  // A race of exponential clocks: each edge wins in proportion to its weight.
  WITH edge, next ORDER BY -log(rand()) / edge.weight LIMIT 1
  RETURN {edge: edge, to: next}
}) AS walk
UNWIND range(1, size(walk) - 1) AS step
RETURN step, walk[step - 1].to AS name, walk[step].to AS next, walk[step].edge AS users
