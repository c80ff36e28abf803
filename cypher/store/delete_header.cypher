MATCH (g:Graphrec {id: 'graph'})
DELETE g
