-- The sentences of live documents. (shard, line) identifies one.
CREATE VIEW sentences AS
SELECT stored.file AS shard, stored.line, stored.row, stored.number, live.id AS document_id, live.year, stored.text
FROM stored_sentences AS stored
JOIN live_rows AS live ON live.shard = stored.file AND live.row = stored.row;
