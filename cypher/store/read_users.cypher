// A user who is being forgotten has no properties left, and is left out.
MATCH (u:User)
WHERE $low <= u.index < $high AND u.graphrec
WITH u.index AS index, u.id AS id, [property IN $attributes | u[property]] AS attributes
WHERE index IS NOT NULL AND id IS NOT NULL
RETURN collect(index) AS indices, collect(id) AS ids, collect(attributes) AS attributes
