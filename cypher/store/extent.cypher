// How many relationships start at each of graphrec's nodes with a label.
MATCH (n:$($label) {graphrec: true})
RETURN collect(n.index) AS indices, collect(COUNT { (n)-->() }) AS degrees
