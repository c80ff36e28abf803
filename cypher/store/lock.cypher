// Writers take turns: this lock is held until the transaction ends.
MATCH (g:Graphrec {id: 'graph'})
SET g.id = 'graph'
RETURN properties(g) AS header
