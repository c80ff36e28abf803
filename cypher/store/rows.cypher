// Whole rows. An edge is one integer, weight * 2^31 + the other name's index, because a list
// of integers is the cheapest thing to send.
MATCH (:Graphrec {id: 'graph', load: $load})
RETURN
  COLLECT {
    UNWIND $pairs AS wanted
    MATCH (a:Name {index: wanted[0]})
    CALL (a, wanted) {
      MATCH (a)-[r:CO_OCCURS]-(b)
      RETURN collect(r[wanted[1]] * 2147483648 + b.index) AS row
    }
    RETURN row
  } + COLLECT {
    UNWIND $followed AS index
    MATCH (a:Name {index: index})
    CALL (a) {
      MATCH (a)-[r:FOLLOWED_BY]->(b)
      RETURN collect(r.weight * 2147483648 + b.index) AS row
    }
    RETURN row
  } + COLLECT {
    UNWIND $preceded AS index
    MATCH (a:Name {index: index})
    CALL (a) {
      MATCH (a)<-[r:FOLLOWED_BY]-(b)
      RETURN collect(r.weight * 2147483648 + b.index) AS row
    }
    RETURN row
  } AS rows
