// Users like this one
// The users with the highest Tanimoto similarity: the names both have, over those either has.
// A user with over 2,000 names is nobody's neighbour.
//   user: a user's id
//   k: how many rows
// :params {"user": "23", "k": 10}
MATCH (:Graphrec {id: 'graph', state: 'ready'}), (user:User {key: toString($user)})
MATCH (user)-[event:INTERACTED]->(name)
WHERE NOT coalesce(event.activity, '') IN ['ban', 'dislike', 'unban']
WITH DISTINCT user, name ORDER BY name.index
MATCH (name)<-[event:INTERACTED]-(other)
WHERE other <> user AND NOT coalesce(event.activity, '') IN ['ban', 'dislike', 'unban']
WITH user, other, collect(DISTINCT name) AS shared WHERE other.names <= 2000
WITH other, shared, toFloat(size(shared)) / (user.names + other.names - size(shared)) AS similarity
ORDER BY similarity DESC, other.index LIMIT toInteger($k)
RETURN other.id AS user, similarity, [name IN shared | name.name] AS shared
