UNWIND $indices AS index
MATCH (:Name {index: index, graphrec: true})
  -[r:CO_OCCURS|FOLLOWED_BY|STRONGEST|SOUNDS_LIKE|SAME_ERA]->(:Name)
DELETE r
