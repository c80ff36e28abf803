// Each change is [lower index, higher index, weight, browsed, typed]; the last two may be null.
UNWIND $changes AS change
MATCH (a:Name {index: change[0]})
MATCH (b:Name {index: change[1]})
MERGE (a)-[r:CO_OCCURS]->(b)
SET r.weight = coalesce(r.weight, 0) + change[2],
  r.browsed = coalesce(r.browsed, 0) + change[3],
  r.typed = coalesce(r.typed, 0) + change[4]
WITH a, b, r
WHERE r.weight = 0
DELETE r
WITH a, b
MATCH (a)-[strong:STRONGEST]-(b)
DELETE strong
