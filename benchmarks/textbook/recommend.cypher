// A user, their names, those names' users, and their other names, counted.
MATCH (u:User {key: $user})-[:INTERACTED]->(:Name)<-[:INTERACTED]-(other:User)-[:INTERACTED]->(n:Name)
WHERE other <> u AND NOT (u)-[:INTERACTED]->(n)
RETURN n.name AS name, count(*) AS score
ORDER BY score DESC
LIMIT 10
