// Rising names
// The names with more recent events than their share of the whole log predicts.
// `rise` is that excess in standard deviations, so a rare name does not lead by luck.
// In a log without times, no name rises.
//   recent: which last part of the log's time span is recent
//   k: how many rows
// :params {"recent": 0.25, "k": 10}
MATCH (:Graphrec {id: 'graph', state: 'ready'})
WITH COLLECT { MATCH (user:User) WHERE user.names > 2000 RETURN user } AS crawlers
CALL (crawlers) {
  MATCH (name:Name)
  WITH name, name.opposed IS NULL AND crawlers = [] AS only_liked
  CALL (name, only_liked, crawlers) {
    MATCH (name)<-[event:INTERACTED]-(user)
    WHERE CASE WHEN only_liked THEN true
      ELSE NOT (coalesce(event.activity, '') IN ['ban', 'dislike', 'unban'] OR user IN crawlers) END
    WITH event.time AS time
    RETURN collect(time) AS times, min(time) AS first, max(time) AS last
  }
  RETURN collect([name, times]) AS rows, max(last) - $recent * (max(last) - min(first)) AS since
}
UNWIND rows AS row
WITH row[0] AS name, size(row[1]) AS events, size([time IN row[1] WHERE time > since]) AS recent
WITH collect([name, events, recent]) AS rows, sum(recent) AS all_recent, sum(events) AS all_events
UNWIND rows AS row
WITH row[0] AS risen, row[2] AS recent, toFloat(row[1] * all_recent) / all_events AS expected
WHERE recent > expected
RETURN risen.name AS name, recent, expected, (recent - expected) / sqrt(expected) AS rise
ORDER BY rise DESC, risen.index LIMIT toInteger($k)
