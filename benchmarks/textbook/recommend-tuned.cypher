// The textbook query, checking against a list of the user's names in place of a pattern.
MATCH (u:User {key: $user})-[:INTERACTED]->(mine:Name)
WITH u, collect(DISTINCT mine) AS names
UNWIND names AS mine
MATCH (mine)<-[:INTERACTED]-(other:User)-[:INTERACTED]->(theirs:Name)
WHERE other <> u AND NOT theirs IN names
RETURN theirs.name AS name, count(*) AS score
ORDER BY score DESC
LIMIT 10
