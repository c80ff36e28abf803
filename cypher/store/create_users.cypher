UNWIND range(0, size($index) - 1) AS at
CREATE (u:User {
  index: $index[at], names: $names[at], graphrec: true, liked: $liked[at], key: $key[at],
  id: $id[at]
})
SET u += $attributes[at]
