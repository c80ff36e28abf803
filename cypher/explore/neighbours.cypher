// Neighbours by count
// The names that most users have together with this one.
//   name: a name, in any letter case
//   k: how many rows
// :params {"name": "maria", "k": 10}
WITH toString($name) AS typed
MATCH (graph:Graphrec {id: 'graph', state: 'ready'})
MATCH (seed:Name {key: CASE WHEN graph.given_names
  THEN toLower(toUpper(normalize(
    reduce(plain = trim(typed), mark IN split('’‘ʼ`´', '') | replace(plain, mark, "'")), NFKC)))
  ELSE typed END})
MATCH (seed)-[edge:CO_OCCURS]-(other)
RETURN other.name AS name, edge.weight AS users
ORDER BY edge.weight DESC, other.index LIMIT toInteger($k)
