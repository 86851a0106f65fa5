-- Adds the frequent phrases in a range of keys, and keeps the commonest so far.
CREATE OR REPLACE TABLE frequent AS
FROM (
    FROM frequent
    UNION ALL
    SELECT key, sum(sign * documents)::BIGINT AS total FROM counts
    WHERE key BETWEEN $low::UBIGINT AND $high::UBIGINT GROUP BY key HAVING total >= $least
)
ORDER BY documents DESC, key LIMIT $most
