"""`review.json`: all that a curator sees of a run. The report, review page and verdict sheet come from it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

from pydantic import BaseModel

from gentaxo_core.curation.verdicts import Decision, Relative, Verdict
from gentaxo_core.errors import GenTaxoError
from gentaxo_core.files import digest
from gentaxo_core.hierarchy import invert, reachable
from gentaxo_core.names import name_key, tidy, variant_key

LONGEST_NAME, LONGEST_TEXT = 1000, 20_000


class Node(NamedTuple):
    id: str
    name: str
    parents: tuple[int, ...]


class Entry(BaseModel):
    """A proposal. Concepts are given by their places in `Review.concepts`."""

    node: int
    key: str
    """The same in every run. It has only letters, so that no spreadsheet takes it for a number."""
    sense: str
    origin: str
    iteration: int
    confidence: float
    relevance: float | None
    definition: str
    documents: int
    years: dict[int, int]
    quotations: list[tuple[str, str, str, str]]
    """The document's id, and the text before, of and after the mention."""
    siblings: list[int]
    other_parents: list[tuple[int, float]]
    resembles: int | None
    modelled_on: str
    is_new: bool
    """Whether the previous run lacked it."""


class Choice(BaseModel, extra="forbid"):
    """What a curator says about a proposal. What is left out stays as proposed."""

    decision: Decision
    name: str = ""
    parents: list[int] | None = None
    children: list[int] | None = None
    synonym_of: int | None = None
    definition: str | None = None
    reason: str = ""


def key_of(name: str, sense: str = "") -> str:
    return "k" + digest(variant_key(name), sense)[:12].translate(str.maketrans("0123456789", "ghjmnpqrst"))


class Review(BaseModel):
    format: Literal[1] = 1
    project: str
    summary: dict[str, str]
    notes: list[str]
    cut_off: float
    concepts: list[Node]
    """The taxonomy with the accepted concepts and the proposals in it."""
    existing: int
    """So many of the first concepts are in the user's file."""
    entries: list[Entry]
    dropped: list[str] | None
    """The previous run's proposals that this one lacks. None if there was no previous run."""

    @cached_property
    def by_key(self) -> dict[str, Entry]:
        return {entry.key: entry for entry in self.entries}

    @cached_property
    def _parents(self) -> list[tuple[int, ...]]:
        return [concept.parents for concept in self.concepts]

    @cached_property
    def children(self) -> list[list[int]]:
        return invert(self._parents)

    @cached_property
    def _lookup(self) -> dict[tuple[str, str], list[int]]:
        found: dict[tuple[str, str], list[int]] = {}
        for node, (key, name, _) in enumerate(self.concepts):
            for spelling in (("id", key), ("name", name_key(name)), ("variant", variant_key(name))):
                found.setdefault(spelling, []).append(node)
        return found

    def find(self, text: str) -> int:
        """A concept by its id or its name."""
        spellings = ("id", text), ("name", name_key(text)), ("variant", variant_key(text))
        found = next((self._lookup[spelling] for spelling in spellings if spelling in self._lookup), [])
        if len(found) > 1:
            raise GenTaxoError(
                f"{text!r} names several concepts, so give its id: {', '.join(self.concepts[n].id for n in found[:9])}"
            )
        if not found:
            raise GenTaxoError(f"no concept has the id or the name {text!r}")
        return found[0]

    def verdict(self, entry: Entry, choice: Choice, who: str, run: str) -> Verdict:
        proposed, decision = self.concepts[entry.node].name, choice.decision
        name = tidy(choice.name) or proposed
        definition = entry.definition if choice.definition is None else tidy(choice.definition)
        parents = self._parents[entry.node] if choice.parents is None else choice.parents
        children = self.children[entry.node] if choice.children is None else choice.children
        same = [] if choice.synonym_of is None else [choice.synonym_of]
        if not all(0 <= node < len(self.concepts) and node != entry.node for node in (*parents, *children, *same)):
            raise GenTaxoError("a parent, a child or a synonym must be another concept of this run")
        if len(name) > LONGEST_NAME or len(definition) + len(choice.reason) > LONGEST_TEXT:
            raise GenTaxoError(f"a name may have {LONGEST_NAME:,} characters, and the texts {LONGEST_TEXT:,}")
        if (decision == "synonym") != bool(same):
            raise GenTaxoError("say which concept it is a synonym of" if not same else "a synonym's verdict is synonym")
        if decision == "accept":
            self._check_place(entry, name, parents, children)
        return Verdict(
            proposed=proposed,
            sense=entry.sense,
            decision=decision,
            name=name,
            parents=self._relatives(parents, upward=True) if decision == "accept" else (),
            children=self._relatives(children, upward=False) if decision == "accept" else (),
            synonym_of=self._relatives(same, upward=True)[0] if same else None,
            definition=definition,
            reason=tidy(choice.reason),
            documents=entry.documents,
            sources=tuple(source for source, *_ in entry.quotations if not source.startswith("text:")),
            who=who,
            run=run,
        )

    def _check_place(self, entry: Entry, name: str, parents: Iterable[int], children: Iterable[int]) -> None:
        if not parents:
            raise GenTaxoError("an accepted concept needs a parent")
        if above := (reachable(parents, self._parents) | set(parents)).intersection(children):
            raise GenTaxoError(f"{self.concepts[min(above)].name} can't be both above it and under it")
        if variant_key(name) != variant_key(self.concepts[entry.node].name):
            for twin in self._lookup.get(("variant", variant_key(name)), ()):
                if twin < self.existing:
                    raise GenTaxoError(f"the taxonomy already has {self.concepts[twin].name}; mark this as its synonym")

    def _relatives(self, nodes: Iterable[int], upward: bool) -> tuple[Relative, ...]:
        links = self._parents if upward else self.children
        return tuple(
            Relative(name=self.concepts[node].name, id=self.concepts[node].id)
            if node < self.existing
            else Relative(name=self.concepts[node].name, beyond=self._relatives(links[node], upward))
            for node in dict.fromkeys(nodes)
        )
