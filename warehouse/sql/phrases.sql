-- Phrases that are frequent enough and are sometimes bounded on each side, with one real spelling of each.
WITH totals AS (
    SELECT key, min({'kind': example >> 61, 'shard': shard, 'place': example}) AS sample,
           sum(documents)::FLOAT AS documents, (sum(uses) / sum(documents))::FLOAT AS repeats,
           (sum(COLUMNS(* EXCLUDE (key, shard, example, documents, uses))) / sum(uses))::FLOAT
    FROM phrase_counts GROUP BY key
    HAVING sum(documents) >= $min_documents AND sum(opens) > 0 AND sum(closes) > 0
)
SELECT sentences.text[((sample.place >> 10) & 16777215) + 1 : ((sample.place >> 10) & 16777215) + (sample.place & 1023)] AS text,
       totals.* EXCLUDE (key, sample)
FROM totals JOIN sentences ON sentences.shard = sample.shard AND sentences.line = (sample.place >> 34) & 134217727
ORDER BY key
