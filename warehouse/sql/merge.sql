-- Decides the fate of each row of shard_rows, so that one document is left for each paper. It reads no text.
CREATE TABLE fates AS
WITH records AS (
    SELECT file AS shard, row, source, (file::BIGINT << 32) + row AS position,
        'PMID:' || pmid AS pmid, 'DOI:' || doi AS doi, database_id, own_id, label,
        content, has_abstract, year, status, version
    FROM shard_rows JOIN shard_sources USING (file)
),

-- A record takes its paper from its strongest id, or from a record that has both that id and a stronger one.
-- Different PMIDs never merge: PubMed gives one DOI to all the letters on a page.
doi_papers AS (
    SELECT doi, arg_max(pmid, position) AS paper FROM records WHERE doi IS NOT NULL AND pmid IS NOT NULL GROUP BY doi
),
by_doi AS (
    SELECT records.*, coalesce(pmid, paper, doi) AS paper, coalesce(database_id, source || ':' || own_id) AS other_id
    FROM records LEFT JOIN doi_papers USING (doi)
),
other_id_papers AS (
    SELECT other_id, arg_max(paper, position) AS paper
    FROM by_doi WHERE other_id IS NOT NULL AND paper IS NOT NULL GROUP BY other_id
),
by_id AS (
    SELECT by_doi.* REPLACE (coalesce(by_doi.paper, linked.paper, database_id) AS paper)
    FROM by_doi LEFT JOIN other_id_papers AS linked USING (other_id)
),

-- The rest are known by their text. Those that share a file's own id go by the text of the last of them.
-- Where a file gives one text several ids, they are several papers, told apart by `copy`.
own_ids AS (
    SELECT other_id, text, row_number() OVER (PARTITION BY source, text ORDER BY first_position) AS copy
    FROM (
        SELECT other_id, source, arg_max(content, position) AS text, min(position) AS first_position
        FROM by_id WHERE paper IS NULL AND other_id IS NOT NULL GROUP BY other_id, source
    )
),
unidentified AS (
    SELECT by_id.*, coalesce(text, content) AS text, coalesce(copy, 1) AS copy
    FROM by_id LEFT JOIN own_ids USING (other_id) WHERE paper IS NULL
),
text_papers AS (
    SELECT content AS text, arg_max(paper, position) AS paper, arg_max(source, position) AS source
    FROM by_id WHERE paper IS NOT NULL AND content IN (SELECT text FROM unidentified) GROUP BY content
),
identified AS (
    SELECT *, paper AS id FROM by_id WHERE paper IS NOT NULL
    UNION ALL BY NAME
    SELECT unidentified.* EXCLUDE (text, copy) REPLACE (coalesce(known.paper, copy || ':' || unidentified.text) AS paper),
        coalesce(known.paper, own_id, label, 'text:' || content) AS id
    FROM unidentified LEFT JOIN text_papers AS known
        ON known.text = unidentified.text AND copy = 1 AND (own_id IS NULL OR known.source <> unidentified.source)
),

-- A retraction holds for good. A deletion withdraws only the records before it.
withdrawals AS (
    SELECT paper, bool_or(status <> 'deleted') AS retracted, max(position) AS last_withdrawal
    FROM identified WHERE status <> 'live' GROUP BY paper
),
candidates AS (
    SELECT shard, row, position, paper, id, year, has_abstract, version, coalesce(retracted, false) AS retracted,
        coalesce(position < last_withdrawal, false) AS withdrawn
    FROM identified LEFT JOIN withdrawals USING (paper)
    WHERE status IN ('live', 'retracted')
),
ranked AS (
    SELECT * REPLACE (first_value(year IGNORE NULLS) OVER best_first AS year), row_number() OVER best_first AS rank
    FROM candidates
    WINDOW best_first AS (
        PARTITION BY paper ORDER BY withdrawn, has_abstract DESC, version DESC, position DESC
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    )
),
judged AS (
    SELECT shard, row, position, id, year, CASE
        WHEN rank > 1 THEN 'merged'
        WHEN retracted THEN 'retracted'
        WHEN withdrawn THEN 'deleted'
        WHEN year < $since OR year > $until THEN 'outside'
        WHEN year IS NULL AND coalesce($since, $until) IS NOT NULL AND NOT $keep_undated THEN 'undated'
        ELSE 'kept'
    END AS fate, id <> paper AS has_local_id
    FROM ranked
)

-- Two files may use one id for different papers. The later ones become `ID#2`, `ID#3`, ...
SELECT * FROM judged WHERE NOT has_local_id OR fate = 'merged'
UNION ALL
SELECT * REPLACE (id || coalesce('#' || nullif(row_number() OVER (PARTITION BY id ORDER BY position), 1), '') AS id)
FROM judged WHERE has_local_id AND fate <> 'merged'
