MATCH (g:Graphrec {id: 'graph'})
SET g += $header
