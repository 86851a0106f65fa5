"""Find concepts' names and synonyms in the sentences."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from ahocorasick_rs import AhoCorasick

from gentaxo_core.files import atomic_file
from gentaxo_core.names import name_key, written_forms
from gentaxo_core.passages import SCHEMA
from gentaxo_core.ragged import Flags, Ragged
from gentaxo_core.taxonomy import Concept
from warehouse.text import Text, query

SEPARATOR = " \n "
MOST_FORMS_SIFTED = 100
ROWS_PER_WRITE = 100_000


class Matcher:
    """Matches whole words of folded text. A name inside a longer name counts too."""

    def __init__(self, concepts: Sequence[Concept]) -> None:
        meanings: dict[str, list[int]] = defaultdict(list)
        for number, concept in enumerate(concepts):
            for form in sorted(set().union(*map(written_forms, (concept.name, *concept.synonyms)))):
                meanings[form].append(number)
        self._concepts = Ragged.of(list(meanings.values()))
        keys = [name_key(concept.name) for concept in concepts]
        verbatim = [keys[number] == " ".join(form.split()) for form, numbers in meanings.items() for number in numbers]
        self._verbatim = Ragged(self._concepts.offsets, np.array(verbatim, bool))
        self._automaton = AhoCorasick([f" {form} " for form in meanings])
        self._any_form = "|".join(rf"\Q{form}\E" for form in meanings) if len(meanings) <= MOST_FORMS_SIFTED else None

    def sift(self, sentences: pa.Table) -> pa.Table:
        """For a few names, Arrow drops most sentences faster than Python could be handed them."""
        if self._any_form is None:
            return sentences
        return sentences.filter(pc.match_substring_regex(sentences["folded"], self._any_form))

    def find(self, folded: Sequence[str]) -> dict[str, np.ndarray]:
        """For each mention: `sentence`, `concept`, `start`, `end`, and whether it is the name `verbatim`."""
        matches = self._automaton.find_matches_as_indexes(f" {SEPARATOR.join(folded)} ", overlapping=True)
        forms, starts, ends = np.fromiter(chain.from_iterable(matches), np.int64).reshape(-1, 3).T
        offsets = np.cumsum([0, *(len(sentence) + len(SEPARATOR) for sentence in folded)])
        concepts = self._concepts.take(forms)
        starts, ends = starts[concepts.owners], ends[concepts.owners]
        sentences = np.searchsorted(offsets, starts, side="right") - 1
        return {
            "sentence": sentences,
            "concept": concepts.values,
            "start": starts - offsets[sentences],
            "end": ends - offsets[sentences] - 2,
            "verbatim": self._verbatim.take(forms).values,
        }


def load_mentions(connection: duckdb.DuckDBPyConnection, text: Text, concepts: Sequence[Concept]) -> int:
    """Fill the table `mentions`, where `concept` is a place in `concepts`, and count its rows."""
    connection.execute(
        """CREATE TABLE mentions (shard INTEGER, line INTEGER, row INTEGER, document_hash UBIGINT,
        concept INTEGER, start INTEGER, "end" INTEGER, verbatim BOOLEAN)"""
    )
    matcher, count = Matcher(concepts), 0
    columns = ["shard", "line", "row", "document_hash"]
    for sentences in map(matcher.sift, text.shards(connection, [*columns, "folded"], "Finding mentions")):
        found = matcher.find(sentences["folded"].to_pylist())
        places = sentences.select(columns).take(found.pop("sentence"))
        connection.from_arrow(pa.table({name: places[name] for name in columns} | found)).insert_into("mentions")
        count += len(places)
    return count


def sample_mentions(connection: duckdb.DuckDBPyConnection, most: int, seed: int) -> pa.Table:
    return connection.sql(query("passages"), params={"most": most, "seed": seed}).to_arrow_table().cast(SCHEMA)


def find_passages(text: Text, most: int, seed: int, concepts: Sequence[Concept]) -> pa.Table:
    if not concepts:
        return SCHEMA.empty_table()
    with text.connect() as connection:
        load_mentions(connection, text, concepts)
        return sample_mentions(connection, most, seed)


def find_verbatim(text: Text, concepts: Sequence[Concept]) -> Flags:
    """Whether the corpus has each name word for word."""
    passages = find_passages(text, 1, 0, concepts)
    return np.isin(np.arange(len(concepts)), passages.filter(passages["verbatim"])["concept"].to_numpy())


def export_mentions(text: Text, mentions: Path, concepts: Sequence[Concept], target: Path) -> None:
    """Write stored mentions with their sentences, a shard at a time."""
    ids = pa.array([concept.id for concept in concepts])
    schema = pa.schema(
        {name: pa.string() for name in ("document_id", "concept_id", "sentence")}
        | {"start": pa.int32(), "end": pa.int32()}
    )
    with text.connect() as connection, atomic_file(target) as scratch, pq.ParquetWriter(scratch, schema) as writer:
        for sentences in text.shards(connection, ["shard", "line", "document_id", "text"], "Writing mentions"):
            found = pq.read_table(mentions, filters=[("shard", "=", sentences["shard"][0])], partitioning=None)
            for batch in found.to_batches(ROWS_PER_WRITE):
                rows = sentences.take(np.searchsorted(sentences["line"], batch["line"]))
                columns = [rows["document_id"], ids.take(batch["concept"]), rows["text"], batch["start"], batch["end"]]
                writer.write_table(pa.table(columns, schema=schema))
