CALL gds.graph.list() YIELD graphName AS name
WHERE name STARTS WITH $prefix
CALL gds.graph.drop(name, false) YIELD graphName
RETURN graphName
