SHOW PROCEDURES YIELD name
WHERE name = 'gds.pageRank.stream'
RETURN name
