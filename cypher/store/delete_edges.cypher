// A scan by type meets relationships in the order of their records, which is three times as quick
// to delete as node by node. With labels in the pattern, the planner would start from the nodes.
MATCH ()-[r:INTERACTED|CO_OCCURS|FOLLOWED_BY|STRONGEST|SOUNDS_LIKE|SAME_ERA]->()
WITH r, startNode(r) AS a, endNode(r) AS b
WHERE a.graphrec AND b:Name AND CASE WHEN r:INTERACTED THEN a:User ELSE a:Name END
WITH r
LIMIT $most
DELETE r
RETURN count(*) AS deleted
