MATCH (n:User|Name)
WHERE n.graphrec IS NULL
RETURN [label IN labels(n) WHERE label IN ['User', 'Name']][0] AS label
LIMIT 1
