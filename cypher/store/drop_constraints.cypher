DROP INDEX graphrec_retracted IF EXISTS;
DROP INDEX graphrec_event_id IF EXISTS;
DROP INDEX graphrec_name_stamp IF EXISTS;
DROP CONSTRAINT graphrec_name_index IF EXISTS;
DROP CONSTRAINT graphrec_name_key IF EXISTS;
DROP CONSTRAINT graphrec_user_index IF EXISTS;
DROP CONSTRAINT graphrec_user_key IF EXISTS;
DROP CONSTRAINT graphrec_graph IF EXISTS
