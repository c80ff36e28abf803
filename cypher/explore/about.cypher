// About a name
// Its users, the names it occurs with, its PageRank and its community.
//   name: a name, in any letter case
// :params {"name": "maria"}
WITH toString($name) AS typed
MATCH (graph:Graphrec {id: 'graph', state: 'ready'})
MATCH (seed:Name {key: CASE WHEN graph.given_names
  THEN toLower(toUpper(normalize(
    reduce(plain = trim(typed), mark IN split('’‘ʼ`´', '') | replace(plain, mark, "'")), NFKC)))
  ELSE typed END})
RETURN seed.name AS name, seed.users AS users, COUNT { (seed)-[:CO_OCCURS]-() } AS neighbours,
  seed.pagerank AS pagerank, seed.community AS community
