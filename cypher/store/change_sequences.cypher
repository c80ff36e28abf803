UNWIND $changes AS change
MATCH (a:Name {index: change[0]})
MATCH (b:Name {index: change[1]})
MERGE (a)-[r:FOLLOWED_BY]->(b)
SET r.weight = coalesce(r.weight, 0) + change[2]
WITH r
WHERE r.weight = 0
DELETE r
