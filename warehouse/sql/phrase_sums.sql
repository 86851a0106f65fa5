-- The counts of several shards in a range of keys, in the columns of phrase_counts.sql.
SELECT key, (min(sample) & 9223372036854775807)::BIGINT AS example, ((min(sample) >> 64) & 4294967295)::INTEGER AS later,
       sum(COLUMNS(* EXCLUDE (key, sign, sample)))::INTEGER
FROM counts WHERE key BETWEEN $low::UBIGINT AND $high::UBIGINT GROUP BY key
