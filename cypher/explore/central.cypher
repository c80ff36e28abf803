// Most central names
// The names with the highest PageRank on CO_OCCURS, as of the last fit or refresh.
//   k: how many rows
// :params {"k": 10}
MATCH (:Graphrec {id: 'graph', state: 'ready'})
MATCH (central:Name) WHERE central.pagerank > 0
RETURN central.name AS name, central.pagerank AS pagerank, central.users AS users
ORDER BY pagerank DESC, central.index LIMIT toInteger($k)
