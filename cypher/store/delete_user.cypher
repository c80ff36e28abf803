// A user stays while someone else's relationship touches them.
MATCH (u:User {index: $index})
WHERE NOT EXISTS { (u)--() }
DELETE u
RETURN count(*) AS deleted
