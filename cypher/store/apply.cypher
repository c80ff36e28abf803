// One change, worked out by the client while it holds the writers' lock.
MATCH (g:Graphrec {id: 'graph'})
SET g += $header
WITH g
CALL () {
  UNWIND $new_names AS name
  CREATE (n:Name)
  SET n = name
}
CALL () {
  UNWIND $new_users AS user
  CREATE (u:User)
  SET u = user
}
CALL () {
  UNWIND $users AS user
  MATCH (u:User {index: user.index})
  SET u.names = user.names, u.liked = user.liked
  WITH u, user
  CALL (u, user) {
    UNWIND user.added AS event
    MATCH (n:Name {index: event.item})
    CREATE (u)-[r:INTERACTED]->(n)
    SET r = event.properties, n.opposed = coalesce(event.opinion, n.opposed)
  }
  WITH u, user
  WHERE user.removed <> []
  MATCH (u)-[r:INTERACTED]->()
  WHERE r.order IN user.removed
  FOREACH (id IN [id IN [r.id] WHERE id IS NOT NULL] | CREATE (:GraphrecRetracted {id: id}))
  DELETE r
}
CALL (g) {
  UNWIND $names AS name
  MATCH (n:Name {index: name[0]})
  SET n.users = n.users + name[1], n.stamp = g.version[0]
}
