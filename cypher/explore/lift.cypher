// Neighbours by lift
// The names that go with this one more often than their popularity explains: 1 is chance.
//   name: a name, in any letter case
//   min_users: the fewest users who must have both, since rare pairs have a high lift by luck
//   k: how many rows
// :params {"name": "maria", "min_users": 5, "k": 10}
WITH toString($name) AS typed
MATCH (graph:Graphrec {id: 'graph', state: 'ready'})
MATCH (seed:Name {key: CASE WHEN graph.given_names
  THEN toLower(toUpper(normalize(
    reduce(plain = trim(typed), mark IN split('’‘ʼ`´', '') | replace(plain, mark, "'")), NFKC)))
  ELSE typed END})
MATCH (seed)-[edge:CO_OCCURS]-(other) WHERE edge.weight >= $min_users
RETURN other.name AS name, edge.weight AS users,
  toFloat(edge.weight * graph.users) / (seed.users * other.users) AS lift
ORDER BY lift DESC, other.index LIMIT toInteger($k)
