MATCH (lane:GraphrecLane)
DELETE lane
