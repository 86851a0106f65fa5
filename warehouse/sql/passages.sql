-- A seeded sample of each concept's mentions, at most one from a document.
-- The draw depends on the document's id alone, so the sample is the same however the corpus is sharded.
WITH by_document AS (
    SELECT concept, shard, row, any_value(hash(document_hash, $seed)) AS draw, bool_or(verbatim) AS verbatim,
           min((line::BIGINT << 32) + start) AS place, arg_min("end", (line::BIGINT << 32) + start) AS "end"
    FROM mentions GROUP BY concept, shard, row
), drawn AS (
    SELECT concept, count(*) AS documents, bool_or(verbatim) AS verbatim,
           unnest(min({'draw': draw, 'shard': shard, 'place': place, 'end': "end"}, $most), recursive := true)
    FROM by_document GROUP BY concept
)
SELECT concept, documents, verbatim, document_id, text AS sentence, place & 4294967295 AS start, "end"
FROM drawn JOIN sentences ON sentences.shard = drawn.shard AND sentences.line = drawn.place >> 32
ORDER BY concept, draw, drawn.shard, place
