-- `example` packs a use's line, start and length. The least is one in mid-sentence and lower case, if there is any.
INSERT INTO phrase_counts
SELECT key, any_value(shard),
       min(((NOT inside)::BIGINT << 62) + (capital::BIGINT << 61) + (line::BIGINT << 34)
           + (least(start, 16777215) << 10) + least(length, 1023)),
       count(DISTINCT row), count(*),
       count_if(title), count_if(opens), count_if(closes), count_if(opens AND closes), count_if(plural),
       count_if(capital), count_if(abbreviated), count_if(bracketed), count_if(after_article),
       count_if(after_preposition), count_if(before_of), count_if(listed)
FROM uses GROUP BY key
