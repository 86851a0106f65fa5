"""A verdict says all that is needed to act on it, so it outlives the run and the release that it was given on."""

from __future__ import annotations

import getpass
import uuid
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, Field

from gentaxo_core.completion.records import Candidate
from gentaxo_core.names import variant_key

Decision = Literal["accept", "reject", "defer", "synonym", "undo"]
Subject = tuple[str, str]
"""A name's `variant_key`, and its sense."""


class Relative(BaseModel, frozen=True):
    name: str
    id: str = ""
    """Empty if the taxonomy did not have it yet."""
    beyond: tuple[Relative, ...] = ()
    """In that case, its own relatives in the same direction, which stand in for it if it is never added."""


class Application(BaseModel, frozen=True):
    """That `apply` wrote a verdict into a file."""

    batch: str
    """The same for all that one call wrote."""
    concept_id: str = ""
    """Of the new concept; a synonym has none."""


class Verdict(BaseModel, frozen=True):
    proposed: str
    decision: Decision
    sense: str = ""
    """Tells apart proposals that share a name: their given definition, or else their exact spelling."""
    name: str = ""
    """The name that goes into the taxonomy."""
    parents: tuple[Relative, ...] = ()
    children: tuple[Relative, ...] = ()
    synonym_of: Relative | None = None
    definition: str = ""
    reason: str = ""
    documents: int = 0
    """How many mentioned it at the time."""
    sources: tuple[str, ...] = ()
    undoes: str = ""
    run: str = ""
    who: str = Field(default_factory=getpass.getuser)
    when: datetime = Field(default_factory=lambda: datetime.now(UTC))
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    applications: tuple[Application, ...] = ()
    """Oldest first. The log fills them in."""

    @property
    def subject(self) -> Subject:
        return variant_key(self.proposed), self.sense

    def undone(self, who: str) -> Verdict:
        return Verdict(proposed=self.proposed, sense=self.sense, decision="undo", undoes=self.id, who=who)

    def says_the_same(self, other: Verdict | None) -> bool:
        circumstances = {"run", "who", "when", "id", "applications"}
        return other is not None and self.model_dump(exclude=circumstances) == other.model_dump(exclude=circumstances)


class Standing:
    """The verdicts that hold: for each subject, the last one that was not undone."""

    def __init__(self, history: Iterable[Verdict] = ()) -> None:
        history = list(history)
        undone = {verdict.undoes for verdict in history}
        self._latest = {v.subject: v for v in history if v.decision != "undo" and v.id not in undone}

    def __iter__(self) -> Iterator[Verdict]:
        return iter(self._latest.values())

    def on(self, name: str, sense: str = "") -> Verdict | None:
        key = variant_key(name)
        return next(filter(None, (self._latest.get((key, told)) for told in (sense or name, ""))), None)

    def having(self, decision: Decision) -> list[Verdict]:
        return [verdict for verdict in self if verdict.decision == decision]

    def objection(self, candidate: Candidate, documents: int) -> str:
        """Why this is not to be proposed, if it isn't."""
        verdict = self.on(candidate.name, candidate.definition)
        if verdict is None or (verdict.decision == "defer" and documents > verdict.documents):
            return ""
        if verdict.synonym_of:
            return f"{verdict.who} made it a synonym of {verdict.synonym_of.name}"
        done = {"accept": "accepted", "reject": "rejected", "defer": "deferred"}[verdict.decision]
        return f"{done} by {verdict.who} on {verdict.when:%Y-%m-%d}"
