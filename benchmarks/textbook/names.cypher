UNWIND $names AS name
MERGE (:Textbook {name: name})
