UNWIND $indices AS index
MATCH (:User {index: index, graphrec: true})-[r:INTERACTED]->(:Name)
DELETE r
