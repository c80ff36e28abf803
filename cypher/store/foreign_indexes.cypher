SHOW INDEXES YIELD name, entityType, labelsOrTypes
WHERE entityType = 'NODE' AND NOT name STARTS WITH 'graphrec_'
  AND any(label IN labelsOrTypes WHERE label IN ['User', 'Name'])
RETURN name
