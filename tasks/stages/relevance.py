"""Stages that learn how relevant a term is to the taxonomy's field, or to a part of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from gentaxo_core.completion.records import Assessment
from gentaxo_core.completion.survey import Survey
from gentaxo_core.hierarchy import Hierarchy, reachable
from gentaxo_core.passages import no_passages
from gentaxo_core.relevance.core import FEWEST, CoreTerm, find_domain, label
from gentaxo_core.settings.models import VectorSettings
from gentaxo_core.settings.relevance import RelevanceSettings
from gentaxo_core.taxonomy import Concept
from tasks.stage import InputFile, Workspace, stage
from tasks.stages.mining import PASSAGES, PHRASES, read_parquet
from tasks.stages.reading import CorpusText, load_hierarchy
from tasks.stages.training import HeldOut
from warehouse.mentions import find_passages
from warehouse.store import Outcome, Result

if TYPE_CHECKING:
    from gentaxo_core.relevance.model import Relevance
    from gentaxo_core.vectors import Vectors

CORE, CORE_FILE = TypeAdapter(list[CoreTerm]), "core.json"


@dataclass(frozen=True)
class Background:
    """What gives the phrases that stand for all that lies outside the taxonomy."""

    ranked: Result
    text: CorpusText
    most_extracted: int
    most: int


@stage(version=1)
def gather_core(
    work: Workspace,
    held_out: HeldOut,
    source: InputFile | Result | None,
    background: Background | None,
) -> Outcome:
    """`source` is a table of core terms, or the mined sentences that describe the concepts."""
    from gentaxo_core.completion.extraction import Phrases
    from gentaxo_core.relevance import gathering

    hierarchy, seed = load_hierarchy(held_out.taxonomy), held_out.seed
    if isinstance(source, InputFile):
        terms = gathering.read_core(source.path, hierarchy)
    else:
        terms = gathering.described_concepts(hierarchy, read_parquet(source, PASSAGES) if source else no_passages([]))
    if background:
        phrases = Phrases(read_parquet(background.ranked, PHRASES))
        texts = gathering.background_phrases(phrases, hierarchy, background.most_extracted, background.most, seed)
        passages = find_passages(
            background.text.open(work.store), gathering.SENTENCES, seed, [Concept("", t) for t in texts]
        )
        terms += map(CoreTerm, texts, gathering.sentences_of(passages, len(texts)), strict=True)
    (work.folder / CORE_FILE).write_bytes(CORE.dump_json(terms))
    outside = sum(not term.categories for term in terms)
    return Outcome(figures={"terms_inside": len(terms) - outside, "terms_outside": outside})


def has_negatives(core: Result) -> bool:
    return core.figures["terms_outside"] >= FEWEST


def can_learn(core: Result, hierarchy: Hierarchy, domain: int) -> bool:
    inside = 1 + len(reachable([domain], hierarchy.children))
    return FEWEST <= inside <= len(hierarchy) + core.figures["terms_outside"] - FEWEST


@stage(version=3, shown=("*.safetensors",))
def learn_relevance(
    work: Workspace,
    held_out: HeldOut,
    core: Result,
    domain: str | None,
    examples: list[str],
    vectors: Result | VectorSettings,
    survey: Result | None,
    settings: RelevanceSettings,
) -> Outcome:
    """The names of a `survey` are scored at once."""
    from gentaxo_core.relevance.model import Relevance
    from gentaxo_core.vectors import Vectors

    hierarchy, terms = load_hierarchy(held_out.taxonomy), CORE.validate_json((core.folder / CORE_FILE).read_bytes())
    labelled = label(hierarchy, terms, find_domain(hierarchy, domain) if domain else None, examples, held_out.seed)
    encoder = Vectors.load(vectors.folder) if isinstance(vectors, Result) else Vectors(vectors)
    names = [assessment.candidate.name for assessment in Survey.load(survey.folder).assessments] if survey else []
    Relevance.train(labelled, encoder, settings, held_out.seed, work.folder, names)
    counts = {name: int((labelled.labels[-1] == value).sum()) for name, value in (("positives", 1), ("negatives", 0))}
    return Outcome(figures={"levels": len(labelled.labels), **counts})


def load_relevance(learned: Result | None, vectors: Vectors | None = None) -> Relevance | None:
    from gentaxo_core.relevance.model import Relevance

    return Relevance(learned.folder, vectors) if learned else None


def with_relevance(assessments: Sequence[Assessment], relevance: Relevance | None) -> list[Assessment]:
    if not relevance:
        return list(assessments)
    chances = relevance([assessment.candidate.name for assessment in assessments])
    return [replace(assessment, relevance=chance) for assessment, chance in zip(assessments, chances, strict=True)]
