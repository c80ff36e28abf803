MATCH (g:Graphrec {id: 'graph'})
RETURN properties(g) AS header
