-- The sentences of live documents. (shard, line) identifies one.
CREATE VIEW sentences AS
SELECT stored.file AS shard, stored.line, stored.row, stored.number, live.id AS document_id,
       hash(live.id) AS document_hash, stored.text, stored.folded
FROM stored_sentences AS stored
JOIN live_rows AS live ON live.shard = stored.file AND live.row = stored.row;
