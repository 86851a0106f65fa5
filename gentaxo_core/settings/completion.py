"""How candidates are found, placed and inserted."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from gentaxo_core.settings.section import Section

Probability = Annotated[float, Field(ge=0, le=1)]


class SentenceSettings(Section):
    pipeline: str | None = None
    """An installed spaCy pipeline that splits sentences. By default, the blank English one with its sentencizer."""


class MiningSettings(Section):
    sentences_per_concept: PositiveInt = 16
    """The most sentences of each concept in the pre-training sample."""


class PhraseSettings(Section):
    max_words: PositiveInt = 4
    """The longest candidate phrase."""
    min_documents: PositiveInt = 2
    """A candidate phrase occurs in at least this many documents."""
    max_phrases: PositiveInt = 1_000_000
    """The most candidate phrases. Those in the most documents are kept."""


class PlacerSettings(Section):
    method: Literal["reranker", "taxoexpan"] = "reranker"
    """The extraction step: TaxoExpan alone, or a reranker that has its score among other evidence."""
    candidates: PositiveInt = 64
    """Parents retrieved for each concept."""
    examples: PositiveInt = 20000
    """About how many held-out concepts the reranker learns from."""
    rounds: PositiveInt = 300
    """The most boosting rounds of the model that picks children."""


class CandidateSettings(Section):
    generation: bool = True
    """Generate names, for enumerated positions and by analogy."""
    extraction: bool = True
    """Extract phrases, and place every name. Without it, a generated name stays where it was generated."""
    beam: PositiveInt = 4
    """The width of the beam search at each enumerated position."""
    tau: Probability = 0.0
    """Keep a generated name only where the position's validity is at least this: the paper's τ."""
    max_generated: NonNegativeInt = 10000
    """The most generated names that an iteration places."""
    max_analogies: NonNegativeInt = 10000
    """The most names that continue a pattern among the existing names. They count as generated."""
    max_extracted: NonNegativeInt = 30000
    """The most corpus phrases that are placed."""


class NamingSettings(Section):
    pooled: bool = True
    """`name` ranks decoded names together with corpus phrases and names abstracted from the children's."""


class LoopSettings(Section):
    max_iter: PositiveInt = 2
    """The most GenTaxo++ iterations."""
    min_confidence: Probability | None = None
    """The least confidence of a proposal. By default, the cut-off with the best expected F1."""
    max_proposals: PositiveInt | None = None
    """The most proposals of a run."""
    missing_share: NonNegativeFloat | None = None
    """Missing concepts, besides the given ones, for each existing one. By default it is estimated."""


class BacktestSettings(Section):
    share: Annotated[float, Field(gt=0, lt=1)] = 0.2
    """The share of the concepts that a backtest holds out, when it has no later release."""
    offer: Literal["found", "all", "nothing"] = "found"
    """The missing names that a backtest hands in: those that the corpus has word for word, all, or none."""
