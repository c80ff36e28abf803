// For each request and measure, the users who share names with it, most similar first.
// Similarity depends only on how many names a user has and shares, so it is worked out once for
// each such group. It is a whole number of 1 / $unit, and ties go to the lower index.
MATCH (:Graphrec {id: 'graph', load: $load})
UNWIND $requests AS request
CALL (request) {
  UNWIND request.liked AS index
  MATCH (n:Name {index: index})
  WITH n, n.opposed IS NULL AS only_liked
  CALL (n, only_liked) {
    MATCH (n)<-[r:INTERACTED]-(u)
    // Reading each event's activity is a quarter of the work, so it is done only where needed.
    WHERE CASE WHEN only_liked THEN true ELSE NOT coalesce(r.activity, '') IN $opinions END
    RETURN collect(DISTINCT u) AS holders
  }
  UNWIND holders AS u
  WITH u, count(*) AS shared
  WITH shared, u.names AS theirs, collect(u) AS users
  WHERE theirs <= $most_names
  WITH users, shared, theirs, size(request.liked) AS mine
  WITH users, shared, theirs, mine, mine + theirs - shared AS either
  WITH *, CASE WHEN $names > either THEN $names - either ELSE 0 END AS neither
  UNWIND $measures AS measure
  WITH measure, users, shared, either, CASE measure WHEN 'loglikelihood' THEN [
    x IN [
      shared, mine - shared, theirs - shared, neither,
      mine, theirs - shared + neither, theirs, mine - shared + neither,
      either + neither
    ] | CASE WHEN x > 0 THEN x * log(x) ELSE 0.0 END
  ] END AS x
  WITH measure, users, shared, either,
    2.0 * (x[8] + (x[0] + x[1] + x[2] + x[3]) - (x[4] + x[5] + x[6] + x[7])) AS ratio
  WITH measure, users, toInteger(0.5 + $unit * CASE
    WHEN measure = 'tanimoto' THEN toFloat(shared) / either
    WHEN ratio > 0 THEN 1.0 - 1.0 / (1.0 + ratio)
    ELSE 0.0
  END) AS similarity
  ORDER BY similarity DESC
  WHERE similarity > 0
  WITH measure, collect([similarity, users]) AS groups
  // The similarity at which there are enough users, even without the asker.
  WITH measure, groups, reduce(cut = [0, 0], group IN groups |
    CASE WHEN cut[0] > $neighbours THEN cut ELSE [cut[0] + size(group[1]), group[0]] END
  )[1] AS least
  CALL (request, groups, least) {
    UNWIND [group IN groups WHERE group[0] >= least] AS group
    UNWIND group[1] AS u
    WITH u, group[0] AS similarity, u.index AS index
    WHERE index <> request.asker
    ORDER BY similarity DESC, index
    LIMIT $neighbours
    RETURN collect([index, similarity] + coalesce(u.liked, [])) AS nearest
  }
  RETURN collect([measure, nearest]) AS found
}
RETURN found
