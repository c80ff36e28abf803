// From the database's own counts, without a walk.
RETURN COUNT { (:Name)-[:CO_OCCURS]->() } AS pairs, COUNT { ()-->(:Name) } AS everything,
  COUNT { ()-->() } - COUNT { ()-->(:Name) } AS others
