// Communities
// The largest groups of names that go together, each with its eight most popular members.
//   k: how many rows
// :params {"k": 10}
MATCH (:Graphrec {id: 'graph', state: 'ready'})
MATCH (member:Name) WHERE member.community IS NOT NULL
WITH member ORDER BY member.users DESC, member.index
RETURN member.community AS community, count(*) AS size, collect(member.name)[..8] AS names
ORDER BY size DESC, community LIMIT toInteger($k)
