MERGE (:Graphrec {id: 'graph'})
