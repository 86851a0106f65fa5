-- The mentions in live documents, as `gentaxo sql` shows them.
CREATE VIEW mentions AS
SELECT document_id, year, concepts.id AS concept_id, concepts.name AS concept, text AS sentence, start, "end", verbatim
FROM stored_mentions AS found
JOIN sentences ON sentences.shard = found.file AND sentences.line = found.line
JOIN concepts ON concepts.number = found.concept
