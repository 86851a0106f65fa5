-- Which long form each abbreviation is defined as, the commonest first.
SELECT short, long FROM stored_abbreviations
GROUP BY short, long HAVING sum(sign * uses) > 0 ORDER BY sum(sign * uses) DESC, short DESC, long DESC
