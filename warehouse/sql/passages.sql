-- The drawn mentions with their sentences.
SELECT concept, documents, verbatim, document_id, text AS sentence, start, "end"
FROM drawn JOIN sentences USING (shard, line)
ORDER BY concept, draw
