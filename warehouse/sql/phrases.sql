-- The frequent phrases that are sometimes bounded on each side, with one real spelling and the shares of their uses.
WITH totals AS (
    SELECT key, min(sample) AS sample,
           sum(sign * documents)::FLOAT AS documents, (sum(sign * uses) / sum(sign * documents))::FLOAT AS repeats,
           (sum(sign * COLUMNS(* EXCLUDE (sign, key, sample, documents, uses))) / sum(sign * uses))::FLOAT
    FROM counts SEMI JOIN frequent USING (key)
    GROUP BY key HAVING sum(sign * opens) > 0 AND sum(sign * closes) > 0
), placed AS (
    SELECT * EXCLUDE (key, sample), ((sample >> 64) & 4294967295)::INTEGER AS file, ((sample >> 34) & 134217727)::INTEGER AS line,
           ((sample >> 10) & 16777215)::INTEGER AS start, (sample & 1023)::INTEGER AS length
    FROM totals
)
SELECT substring(stored.text, start + 1, length) AS text, placed.* EXCLUDE (file, line, start, length)
FROM stored_sentences AS stored JOIN placed USING (file, line)
ORDER BY documents DESC, 1
