"""Which findings must not be proposed, however confident: nonsense, and what is settled or out of scope."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gentaxo_core.completion.nonsense import Nonsense
from gentaxo_core.completion.records import Finding
from gentaxo_core.curation.verdicts import Standing
from gentaxo_core.hierarchy import Hierarchy, reachable

LEAST_SCORED = 0.01
"""A name that is less likely to belong can't be proposed, so its relevance to a domain is not worked out."""


@dataclass(frozen=True)
class Screen:
    standing: Standing
    nonsense: Nonsense
    domain: int | None = None
    relevance: Callable[[Sequence[str]], list[float]] | None = None
    """To the domain, or to the topic of the examples."""
    least_relevance: float = 0.0

    def __call__(self, hierarchy: Hierarchy, findings: list[Finding]) -> list[Finding]:
        branch = None if self.domain is None else reachable([self.domain], hierarchy.children) | {self.domain}
        if self.relevance:
            names = [finding.candidate.name for finding in findings if finding.belongs >= LEAST_SCORED]
            scores = dict(zip(names, self.relevance(names), strict=True))
            findings = [replace(finding, relevance=scores.get(finding.candidate.name, 0.0)) for finding in findings]

        def objection(finding: Finding) -> str:
            if branch is not None and finding.position.parents[0] not in branch:
                return "outside the domain"
            if self.least_relevance > (finding.relevance or 0):
                return "outside the topic of the examples"
            return self.nonsense(hierarchy, finding)

        reasons = (self.standing.objection(f.candidate, f.documents) or objection(f) for f in findings)
        return [replace(f, reason=reason) if reason else f for f, reason in zip(findings, reasons, strict=True)]
