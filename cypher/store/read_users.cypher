MATCH (u:User)
WHERE $low <= u.index < $high AND u.graphrec
RETURN collect(u.index) AS indices, collect(u.id) AS ids,
  collect([property IN $attributes | u[property]]) AS attributes
