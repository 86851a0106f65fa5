-- A row for each phrase of a shard. The columns from `title` on count the uses of that kind.
-- `example` packs a use's line, start and length. The least is one in mid-sentence and lower case, if there is any.
-- In a sum of shards, it lies so many shards `later` than the first.
SELECT key,
       min(((NOT inside)::BIGINT << 62) + (capital::BIGINT << 61) + (line::BIGINT << 34)
           + (least(start, 16777215) << 10) + least(length, 1023)) AS example,
       0 AS later,
       count(DISTINCT row)::INTEGER AS documents, count(*)::INTEGER AS uses,
       sum(COLUMNS('^(title|opens|closes|alone|plural|capital|abbreviated|bracketed|after_.*|before_of|listed)$')::TINYINT)::INTEGER
FROM uses GROUP BY key
