"""From the judge's scores to the chance that a name belongs, given how much this taxonomy seems to lack.

In a rehearsal a candidate is held out, really missing, or no concept, and only the first kind is known. If there are
`ratio` missing concepts for each held-out one, a concept is held out with the chance 1 / (1 + ratio). So the most
convincing candidates, most of which are concepts, tell the ratio (Elkan and Noto, 2008).
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gentaxo_core.ragged import Flags, Floats

PURITY = 0.7
"""The share of the most convincing candidates that is taken to be concepts, once the judge is well trained."""
HALF_TRAINED = 20
"""A judge that learned from this many held-out candidates is taken to reach half of PURITY."""
FEWEST_CONVINCING = 20
LEAST_RATIO, MOST_RATIO = 0.15, 4.0
"""Past the second, a judge that finds few held-out concepts is more likely poor than the taxonomy so empty."""
SUREST = 0.9


def _expit(scores: Floats) -> Floats:
    """SciPy has this, but commands that only read the corpus would wait for its import."""
    return np.exp(-np.logaddexp(0, -scores))


@dataclass(frozen=True)
class Stratum:
    """Names that the corpus has word for word, or the others. Counts are for each held-out concept."""

    given: float
    missing: float
    """Besides the given ones."""
    slope: float
    offset: float

    def __call__(self, scores: Floats) -> Floats:
        concept = SUREST * _expit(self.slope * scores + self.offset)
        missing = concept * self.missing / (1 + self.given + self.missing)
        return missing / (missing + 1 - concept)


@dataclass(frozen=True)
class Outlook:
    unseen: Stratum
    verbatim: Stratum
    expected: float
    """How many concepts are missing, besides the given ones."""

    def __call__(self, scores: Floats, verbatim: Flags) -> Floats:
        return np.where(verbatim, self.verbatim(scores), self.unseen(scores))


@dataclass(frozen=True)
class Rehearsal:
    scores: Floats
    """For each candidate, from a model that did not see it."""
    held: Flags
    verbatim: Flags
    held_verbatim: Flags
    """For each held-out concept, whether it was a candidate or not."""

    def outlook(self, given_verbatim: Flags, missing_count: float | None = None) -> Outlook:
        """`missing_count`, if it is known, replaces the estimate."""
        held = np.bincount(self.held_verbatim, minlength=2)
        given = np.bincount(given_verbatim, minlength=2) / np.maximum(1, held)
        if missing_count is None:
            # Concepts are as often missing in both strata, so the better covered one shows the least that the ratio is.
            shown = np.bincount(given_verbatim, minlength=2) / (held + np.sqrt(held + 1))
            missing = np.maximum(LEAST_RATIO, max(self._ratio(), *shown) - given)
        else:
            missing = np.full(2, missing_count / held.sum())
        unseen, verbatim = (self._stratum(self.verbatim == kind, given[kind], missing[kind]) for kind in (0, 1))
        return Outlook(unseen, verbatim, float(missing @ held))

    def _ratio(self) -> float:
        found = int(self.held.sum())
        if found == 0:
            return 0.0
        convincing = self.held[np.argsort(-self.scores, kind="stable")][: max(FEWEST_CONVINCING, found // 2)]
        share = (convincing.sum() + 1) / (len(convincing) + 2)
        return min(MOST_RATIO, PURITY * found / (found + HALF_TRAINED) / float(share) - 1)

    def _stratum(self, rows: Flags, given: float, missing: float) -> Stratum:
        from scipy.optimize import minimize

        scores, held, concepts = self.scores[rows], self.held[rows], 1 + given + missing
        prior = np.array([1, np.log(concepts)])

        def loss(line: Floats) -> float:
            chances = (SUREST * _expit(line[0] * scores + line[1]) / concepts).clip(1e-12)
            return float(np.square(line - prior).sum() - np.log(np.where(held, chances, 1 - chances)).sum())

        slope, offset = minimize(loss, prior, bounds=[(0.1, None), (None, None)]).x
        return Stratum(float(given), float(missing), float(slope), float(offset))
