"""What the loop knows about candidates, and keeps from one iteration to the next."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from gentaxo_core.hierarchy import Growth, Hierarchy, Position
from gentaxo_core.passages import Quotation
from gentaxo_core.ragged import Floats
from gentaxo_core.taxonomy import Concept

Origin = Literal["given", "extracted", "generated", "accepted"]
"""An accepted concept is no proposal. It stands in for one that the user's file does not have yet."""
NOWHERE = Position(())


@dataclass(frozen=True)
class Generation:
    """How the generator came to a name. The first three are of its best position."""

    position: Position
    probability: float
    validity: float
    total: float
    """The sum of its probabilities over all positions."""
    positions: int


@dataclass(frozen=True)
class Analogy:
    """How a pattern among the existing names led to a name."""

    model: str
    """An existing name with the same frame, or one that the new name `is_part` of."""
    is_part: bool
    chance: float
    total: float
    """The sum of the chances of all the patterns that lead to it."""


@dataclass(frozen=True)
class Candidate:
    name: str
    origin: Origin
    definition: str = ""
    generation: Generation | None = None
    analogy: Analogy | None = None

    def concept(self, key: str = "") -> Concept:
        return Concept(key, self.name, definition=self.definition)


@dataclass(frozen=True)
class Assessment:
    candidate: Candidate
    position: Position
    parents: list[tuple[int, float]]
    """The likeliest parents with their chances, best first."""
    documents: int
    verbatim: bool
    quotations: list[Quotation]
    features: Floats
    """What the judge reads."""
    relevance: float | None = None


@dataclass(frozen=True)
class Finding:
    """What an iteration made of a candidate. Concepts are numbered as in the grown hierarchy."""

    candidate: Candidate
    iteration: int
    position: Position = NOWHERE
    confidence: float = 0.0
    belongs: float = 0.0
    other_parents: list[tuple[int, float]] = field(default_factory=list)
    documents: int = 0
    quotations: list[Quotation] = field(default_factory=list)
    resembles: int | None = None
    """The concept that a given name may be a synonym of."""
    reason: str = ""
    """Why it was not inserted."""
    relevance: float | None = None


@dataclass(frozen=True)
class State:
    expected_missing: float
    """How many concepts are thought to be missing, the given ones included."""
    fresh: list[Candidate]
    """Not yet placed."""
    iteration: int = 0
    cut_off: float | None = None
    inserted: list[Finding] = field(default_factory=list)
    waiting: list[Finding] = field(default_factory=list)
    refused: list[Finding] = field(default_factory=list)

    def grown(self, start: Hierarchy) -> Hierarchy:
        growth = Growth(start)
        for finding in self.inserted:
            growth.attach(finding.candidate.concept(), finding.position)
        return growth.hierarchy()
