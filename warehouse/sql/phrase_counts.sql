-- A row for each phrase in each shard. The columns from `title` on count the uses of that kind.
CREATE TABLE phrase_counts (
    key UBIGINT, shard INTEGER, example BIGINT, documents INTEGER, uses INTEGER,
    title INTEGER, opens INTEGER, closes INTEGER, alone INTEGER, plural INTEGER, capital INTEGER,
    abbreviated INTEGER, bracketed INTEGER, after_article INTEGER, after_preposition INTEGER,
    before_of INTEGER, listed INTEGER
)
