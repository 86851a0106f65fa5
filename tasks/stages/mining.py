"""Stages that mine the corpus."""

from __future__ import annotations

import pyarrow as pa
import pyarrow.parquet as pq

from gentaxo_core.settings.completion import MiningSettings, PhraseSettings
from tasks.stage import Workspace, stage
from tasks.stages.reading import CorpusText, load_hierarchy
from warehouse.abbreviations import find_abbreviations
from warehouse.mentions import load_mentions, sample_mentions
from warehouse.phrases import count_phrases
from warehouse.store import Outcome, Result

MENTIONS, PASSAGES, PHRASES = "mentions.parquet", "passages.parquet", "phrases.parquet"


def read_parquet(result: Result, name: str) -> pa.Table:
    return pq.ParquetFile(result.folder / name).read()


@stage(version=1)
def mine_sentences(work: Workspace, taxonomy: Result, text: CorpusText, settings: MiningSettings, seed: int) -> Outcome:
    """Every mention of every concept, and the capped sample that pre-training and the placer read."""
    concepts, opened = load_hierarchy(taxonomy).concepts, text.open(work.store)
    with opened.connect() as connection:
        count = load_mentions(connection, opened, concepts)
        found = connection.table("mentions").select("shard", "line", "concept", "start", "end")
        found.write_parquet(str(work.folder / MENTIONS), compression="zstd")
        passages = sample_mentions(connection, settings.sentences_per_concept, seed)
    pq.write_table(passages, work.folder / PASSAGES, compression="zstd")
    mentioned = len(passages["concept"].unique())
    return Outcome(figures={"mentions": count, "concepts_mentioned": mentioned, "sampled_sentences": len(passages)})


@stage(version=2)
def mine_phrases(work: Workspace, text: CorpusText, settings: PhraseSettings) -> Outcome:
    from gentaxo_core.completion.extraction import Phrases

    opened = text.open(work.store)
    table = Phrases.folded(count_phrases(opened, settings), find_abbreviations(opened)).table
    pq.write_table(table, work.folder / PHRASES, compression="zstd")
    return Outcome(figures={"phrases": len(table)})
