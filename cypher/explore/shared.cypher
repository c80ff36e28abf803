// What two names share
// The names that go with both, ranked by the weaker of their two edges.
//   name: a name, in any letter case
//   other: a second name
//   k: how many rows
// :params {"name": "maria", "other": "jacob", "k": 10}
UNWIND [[0, toString($name)], [1, toString($other)]] AS given
WITH given[0] AS side, given[1] AS typed
MATCH (graph:Graphrec {id: 'graph', state: 'ready'})
MATCH (seed:Name {key: CASE WHEN graph.given_names
  THEN toLower(toUpper(normalize(
    reduce(plain = trim(typed), mark IN split('’‘ʼ`´', '') | replace(plain, mark, "'")), NFKC)))
  ELSE typed END})
MATCH (seed)-[edge:CO_OCCURS]-(common)
WITH common, count(*) AS sides, min(edge.weight) AS weaker,
  max(CASE side WHEN 0 THEN edge.weight END) AS with_name,
  max(CASE side WHEN 1 THEN edge.weight END) AS with_other
WHERE sides = 2
RETURN common.name AS name, with_name, with_other
ORDER BY weaker DESC, common.index LIMIT toInteger($k)
