UNWIND $edges AS edge
MATCH (a:Textbook {name: edge.a})
MATCH (b:Textbook {name: edge.b})
MERGE (a)-[r:CO_OCCURS]->(b)
SET r.weight = edge.weight
