MATCH (g:Graphrec {id: 'graph'})
MATCH (:User {graphrec: true})-[r:INTERACTED]->()
WHERE r.order >= g.fitted
RETURN collect(r.id) AS ids
