-- Stored counts, with the place of their `example` in the corpus. The least `sample` is the best, and then the earliest.
CREATE VIEW counts AS
SELECT key, sign, ((example >> 61)::HUGEINT << 96) + ((shard + later)::HUGEINT << 64) + example AS sample,
       * EXCLUDE (key, sign, example, shard, later)
FROM stored_counts
