// Picture of a neighbourhood
// A name's strongest edges, and the two strongest of each name that they lead to.
//   name: a name, in any letter case
//   k: how many of its own edges
// :params {"name": "maria", "k": 10}
WITH toString($name) AS typed
MATCH (graph:Graphrec {id: 'graph', state: 'ready'})
MATCH (seed:Name {key: CASE WHEN graph.given_names
  THEN toLower(toUpper(normalize(replace(trim(typed), '’', "'"), NFKC))) ELSE typed END})
MATCH (seed)-[spoke:CO_OCCURS]-(near)
WITH seed, spoke, near ORDER BY spoke.weight DESC, near.index LIMIT toInteger($k)
UNWIND [spoke] + COLLECT {
  MATCH (near)-[onward:CO_OCCURS]-(far)
  RETURN onward ORDER BY onward.weight DESC, far.index LIMIT 2
} AS edge
WITH DISTINCT edge
RETURN startNode(edge) AS name, endNode(edge) AS other, edge AS users
ORDER BY users.weight DESC, name.index, other.index
