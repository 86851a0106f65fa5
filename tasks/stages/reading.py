"""Stages that read the user's files."""

from __future__ import annotations

import shutil
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from gentaxo_core import formats
from gentaxo_core.errors import InputError
from gentaxo_core.files import file_digest
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.requests import read_concepts
from gentaxo_core.settings.completion import SentenceSettings
from gentaxo_core.settings.corpus import CorpusSettings
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Concept, Taxonomy
from tasks.stage import InputFile, Workspace, stage
from warehouse import ingest
from warehouse.corpus import Corpus
from warehouse.sentences import SENTENCES_VERSION
from warehouse.sources import Source
from warehouse.store import Outcome, Result, Store
from warehouse.text import Text

TAXONOMY, CONCEPTS = TypeAdapter(Taxonomy), TypeAdapter(list[Concept])


@dataclass(frozen=True)
class CorpusText:
    """What a stage needs to read the corpus's sentences."""

    ingested: Result
    settings: SentenceSettings
    version: int = SENTENCES_VERSION

    def open(self, store: Store) -> Text:
        return Text(Corpus.open(self.ingested.folder, store), store, self.settings)


@stage(version=1)
def read_taxonomy(work: Workspace, file: InputFile, settings: TaxonomySettings) -> Outcome:
    taxonomy = formats.read_taxonomy(file.path, settings)
    notes = [f"{file.path}: {note}" for note in taxonomy.notes]
    return Outcome(figures=save_taxonomy(taxonomy, work.folder), notes=notes)


@stage(version=1)
def keep_file(work: Workspace, file: InputFile) -> Outcome:
    """A copy, so that a later iteration on any machine writes its additions into the same release."""
    shutil.copyfile(file.path, copy := work.folder / f"source{''.join(file.path.suffixes[-2:])}")
    if file_digest(copy) != file.digest:
        raise InputError(file.path, "the file changed while it was read; run the command again")
    return Outcome()


def kept_file(kept: Result) -> Path:
    return kept.folder / next(iter(kept.sizes))


@stage(version=1)
def read_given(work: Workspace, file: InputFile) -> Outcome:
    return save_given(read_concepts(file.path), work.folder)


@stage(version=ingest.INGEST_VERSION)
def ingest_corpus(work: Workspace, sources: list[Source], settings: CorpusSettings) -> Outcome:
    return ingest.ingest(sources, settings, work.store, work.folder)


def save_taxonomy(taxonomy: Taxonomy, folder: Path) -> dict[str, float]:
    """In the order of ids, so that reordering the user's rows retrains nothing."""
    concepts = tuple(sorted(taxonomy.concepts, key=lambda concept: concept.id))
    (folder / "taxonomy.json").write_bytes(TAXONOMY.dump_json(replace(taxonomy, concepts=concepts, notes=())))
    return {
        "concepts": len(concepts),
        "roots": sum(not concept.parents for concept in concepts),
        "edges": sum(len(concept.parents) for concept in concepts),
    }


def save_given(concepts: list[Concept], folder: Path) -> Outcome:
    unplaced = [Concept(concept.id, concept.name, definition=concept.definition) for concept in concepts]
    (folder / "concepts.json").write_bytes(CONCEPTS.dump_json(unplaced))
    return Outcome(figures={"given": len(concepts)})


def load_taxonomy(result: Result) -> Taxonomy:
    return _load(result.folder)[0]


def load_hierarchy(result: Result) -> Hierarchy:
    return _load(result.folder)[1]


def load_given(result: Result | None) -> list[Concept]:
    return CONCEPTS.validate_json((result.folder / "concepts.json").read_bytes()) if result else []


@lru_cache(maxsize=1)
def _load(folder: Path) -> tuple[Taxonomy, Hierarchy]:
    taxonomy = TAXONOMY.validate_json((folder / "taxonomy.json").read_bytes())
    return taxonomy, Hierarchy.of(taxonomy)
