// Take the writers' lock, then see which of some event ids are known, and whose they are.
MATCH (g:Graphrec {id: 'graph'})
SET g.id = 'graph'
WITH g
UNWIND $ids AS id
CALL (id) {
  MATCH (u:User)-[r:INTERACTED {id: id}]->()
  USING INDEX r:INTERACTED(id)
  WHERE u.graphrec
  RETURN u.id AS user, r.order AS order
  UNION ALL
  MATCH (:GraphrecRetracted {id: id})
  RETURN null AS user, null AS order
}
RETURN id, user, order
