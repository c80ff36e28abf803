// A user's history
// Every event of one user, oldest first.
//   user: a user's id
// :params {"user": "23"}
MATCH (graph:Graphrec {id: 'graph', state: 'ready'})
MATCH (:User {key: toString($user)})-[event:INTERACTED]->(chosen)
RETURN chosen.name AS name, event.activity AS activity,
  CASE WHEN graph.dated THEN datetime({epochMillis: toInteger(round(event.time * 1000))})
    ELSE event.time END AS time
ORDER BY event.time, event.order
