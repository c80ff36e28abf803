UNWIND $ids AS id
CREATE (:GraphrecRetracted {id: id})
