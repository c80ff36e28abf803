// Begin a load or a removal. Taking the lanes waits for, and then shuts out, any earlier one.
MERGE (g:Graphrec {id: 'graph'})
SET g = {id: 'graph', format: $format, state: $state, load: $load}
WITH g
UNWIND range(0, $lanes - 1) AS number
MERGE (lane:GraphrecLane {number: number})
SET lane.load = $load
