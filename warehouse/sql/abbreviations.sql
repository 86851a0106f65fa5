-- Each bracketed word that has a capital, with the text that leads up to it.
WITH pieces AS (
    SELECT unnest(regexp_extract_all(text, '[^(),;:]+ \([\pL][\pL\pN-]{1,9}\)')) AS piece
    FROM sentences WHERE contains(text, ' (')
)
SELECT split_part(piece, ' (', 2)[:-2] AS short, right(split_part(piece, ' (', 1), 100) AS before, count(*) AS uses
FROM pieces WHERE short <> lower(short) GROUP BY ALL
