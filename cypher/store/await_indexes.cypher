UNWIND ['graphrec_name_stamp', 'graphrec_event_id', 'graphrec_retracted'] AS name
CALL (name) {
  CALL db.awaitIndex(name, 600)
}
