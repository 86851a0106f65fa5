"""Stages that mine the corpus."""

from __future__ import annotations

import pyarrow as pa
import pyarrow.parquet as pq

from gentaxo_core.settings.completion import MiningSettings, PhraseSettings
from tasks.stage import Workspace, stage
from tasks.stages.reading import CorpusText, load_hierarchy
from warehouse.mentions import read_firsts, sample_mentions, store_mentions
from warehouse.phrases import count_phrases
from warehouse.store import Outcome, Result, Store

PASSAGES, PHRASES = "passages.parquet", "phrases.parquet"


def read_parquet(result: Result, name: str) -> pa.Table:
    return pq.ParquetFile(result.folder / name).read()


def stored_mentions(mined: Result, store: Store) -> list[Result]:
    """Of each shard in turn."""
    return [store.at(address) for address in mined.needs if address.startswith("mentions/")]


@stage(version=2)
def mine_sentences(work: Workspace, taxonomy: Result, text: CorpusText, settings: MiningSettings, seed: int) -> Outcome:
    """Every mention of every concept, and the capped sample that pre-training and the placer read."""
    concepts, opened = load_hierarchy(taxonomy).concepts, text.open(work.store)
    stored = store_mentions(opened, concepts)
    passages, count = sample_mentions(opened, read_firsts(stored), len(concepts), settings.sentences_per_concept, seed)
    pq.write_table(passages, work.folder / PASSAGES, compression="zstd", use_dictionary=False, write_statistics=False)
    mentioned = len(passages["concept"].unique())
    figures: dict[str, float] = {"mentions": count, "concepts_mentioned": mentioned, "sampled_sentences": len(passages)}
    return Outcome(figures=figures, needs=[result.address for result in (*opened.split, *stored)])


@stage(version=3)
def mine_phrases(work: Workspace, text: CorpusText, settings: PhraseSettings) -> Outcome:
    table, counts = count_phrases(text.open(work.store), settings)
    pq.write_table(table, work.folder / PHRASES, compression="zstd", use_dictionary=False, write_statistics=False)
    return Outcome(figures={"phrases": len(table)}, needs=[result.address for result in counts])
