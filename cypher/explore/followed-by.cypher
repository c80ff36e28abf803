// What comes next
// The names that users choose after this one. The very next choice counts 1, later ones less.
//   name: a name, in any letter case
//   k: how many rows
// :params {"name": "maria", "k": 10}
WITH toString($name) AS typed
MATCH (graph:Graphrec {id: 'graph', state: 'ready'})
MATCH (seed:Name {key: CASE WHEN graph.given_names
  THEN toLower(toUpper(normalize(
    reduce(plain = trim(typed), mark IN split('’‘ʼ`´', '') | replace(plain, mark, "'")), NFKC)))
  ELSE typed END})
MATCH (seed)-[edge:FOLLOWED_BY]->(other)
RETURN other.name AS name, edge.weight / 1024.0 AS weight
ORDER BY edge.weight DESC, other.index LIMIT toInteger($k)
