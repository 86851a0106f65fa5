"""The corpus: readers, Parquet shards, sentences, mentions and candidate phrases."""
