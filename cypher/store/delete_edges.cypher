// A scan by type meets relationships in the order of their records, which is far quicker to
// delete than node by node.
MATCH (a)-[r:INTERACTED|CO_OCCURS|FOLLOWED_BY|STRONGEST|SOUNDS_LIKE|SAME_ERA]->(b)
USING SCAN r:INTERACTED USING SCAN r:CO_OCCURS USING SCAN r:FOLLOWED_BY
USING SCAN r:STRONGEST USING SCAN r:SOUNDS_LIKE USING SCAN r:SAME_ERA
WHERE a.graphrec AND b:Name AND CASE WHEN r:INTERACTED THEN a:User ELSE a:Name END
WITH r
LIMIT $most
DELETE r
RETURN count(*) AS deleted
