// Why this name for this user
// What each of the user's names adds to this name's score in `recommend-for-user`.
//   user: a user's id
//   name: a name, in any letter case
// :params {"user": "23", "name": "jacob"}
WITH toString($name) AS typed
MATCH (graph:Graphrec {id: 'graph', state: 'ready'})
MATCH (seed:Name {key: CASE WHEN graph.given_names
  THEN toLower(toUpper(normalize(
    reduce(plain = trim(typed), mark IN split('’‘ʼ`´', '') | replace(plain, mark, "'")), NFKC)))
  ELSE typed END})
MATCH (user:User {key: toString($user)})
// For each of the user's names: its latest event that counts, and its latest opinion.
CALL (user) {
  MATCH (user)-[event:INTERACTED]->(name)
  WITH name, event, coalesce(event.activity, '') IN ['ban', 'dislike', 'unban'] AS isOpinion
  ORDER BY event.time DESC, event.order DESC
  WITH name,
    head(collect(CASE WHEN NOT isOpinion THEN event END)) AS latest,
    head(collect(CASE WHEN isOpinion THEN event.activity END)) IN ['ban', 'dislike'] AS refused
  ORDER BY latest.time DESC, latest.order DESC
  RETURN
    collect(CASE WHEN latest IS NOT NULL AND NOT coalesce(refused, false) THEN name END) AS liked
}
WITH seed, liked, [age IN range(0, size(liked) - 1) | 0.6 ^ age] AS recency
WITH seed, liked, recency, reduce(sum = 0.0, each IN recency | sum + each) AS total
UNWIND range(0, size(liked) - 1) AS age
WITH seed, liked[age] AS reason, recency[age] / total AS chance
MATCH (reason)-[edge:CO_OCCURS]-(seed)
WITH reason, chance, coalesce(edge.browsed, edge.weight) AS users WHERE users > 0
CALL (reason) {
  MATCH (reason)-[edge:CO_OCCURS]-()
  RETURN sum(coalesce(edge.browsed, edge.weight)) AS strength
}
RETURN reason.name AS because_of, users, chance * users / strength AS adds
ORDER BY adds DESC, reason.index
