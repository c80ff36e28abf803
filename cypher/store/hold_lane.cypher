// Lock a lane until the transaction ends, and only then look at whose it is.
MATCH (lane:GraphrecLane {number: $lane})
SET lane.number = $lane
WITH lane
RETURN lane.load AS load
