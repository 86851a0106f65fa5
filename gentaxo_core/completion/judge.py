"""The chance that an extracted or generated name belongs in the taxonomy.

A rehearsal holds a fifth of the concepts out, finds candidates as at run time, and learns which were held out.
The concepts that are really missing count there as wrong, so the rate learned is too low by one factor. That
factor is estimated from the most convincing candidates, nearly all of which are concepts (Elkan and Noto, 2008).
"""

from __future__ import annotations

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.special import expit

from gentaxo_core.completion.records import Assessment
from gentaxo_core.folds import Fold
from gentaxo_core.names import name_key, variant_key
from gentaxo_core.ragged import Floats, Ints
from gentaxo_core.scorer import Scorer

PARTS = 4
ROUNDS = 300
PURITY = 0.85
"""The share of the most convincing candidates that is taken to be concepts."""
FEWEST_CONVINCING = 20
LEAST_MISSING = 0.03


@dataclass(frozen=True)
class Outlook:
    """For names that the corpus has word for word, and for the others."""

    held: tuple[float, float]
    """The share of the concepts among the candidates that the rehearsal held out."""
    missing: tuple[float, float]
    """The share that is neither held out nor given."""
    expected: float
    """How many concepts are missing, besides the given ones."""


def _parts(assessments: Sequence[Assessment]) -> Ints:
    """A name is scored by the model that never saw it, since the others learned that a missing concept is wrong."""
    return np.array([zlib.crc32(variant_key(a.candidate.name).encode()) % PARTS for a in assessments])


@dataclass(frozen=True)
class Judge:
    scorers: list[Scorer]
    rehearsal: pa.Table
    """For each candidate: `name`, `verbatim`, whether it was `held` out, and a cross-validated `chance`."""

    @classmethod
    def fit(cls, fold: Fold, assessments: Sequence[Assessment], seed: int) -> Judge:
        held_names = {name_key(fold.whole.names[node]) for node in fold.held}
        names = [assessment.candidate.name for assessment in assessments]
        held, chances = np.array([name_key(name) in held_names for name in names], bool), np.zeros(len(names))
        scorers = []
        if held.any():
            features = np.array([assessment.features for assessment in assessments])
            parts = _parts(assessments)
            for part in range(PARTS):
                out = parts == part
                scorers.append(Scorer.fit((features[~out], held[~out]), (features[out], held[out]), ROUNDS, seed))
                chances[out] = expit(scorers[-1](features[out]))
        verbatim = np.array([assessment.verbatim for assessment in assessments], bool)
        columns = {"name": pa.array(names, pa.string()), "verbatim": verbatim, "held": held, "chance": chances}
        return cls(scorers, pa.table(columns))

    def outlook(self, given: Collection[str], held_count: int, missing_count: float | None) -> Outlook:
        """`given` are variant keys. `missing_count`, if it is known, replaces the estimate."""
        ordered = self.rehearsal.sort_by([("chance", "descending")])
        verbatim, held = ordered["verbatim"].to_numpy(), ordered["held"].to_numpy()
        is_given = np.array([variant_key(name) in given for name in ordered["name"].to_pylist()], bool) & ~held
        shares = []
        for kind in (~verbatim, verbatim):
            top = np.flatnonzero(kind)[: max(FEWEST_CONVINCING, held[kind].sum() // 8)]
            # One imagined held-out candidate and one wrong one temper a count of a few.
            held_share = (held[top].sum() + 1) / (len(top) + 2) / PURITY
            missing = max(LEAST_MISSING, 1 - held_share - is_given[top].sum() / (len(top) + 2) / PURITY)
            shares.append((held_share, missing if missing_count is None else held_share * missing_count / held_count))
        (held_unseen, missing_unseen), (held_seen, missing_seen) = shares
        seen_share = min(1, held[verbatim].sum() / held_count)
        ratio = seen_share * missing_seen / held_seen + (1 - seen_share) * missing_unseen / held_unseen
        return Outlook((held_unseen, held_seen), (missing_unseen, missing_seen), held_count * ratio)

    def __call__(self, assessments: Sequence[Assessment], outlook: Outlook) -> Floats:
        """The chance that each name belongs. A given one does."""
        given = np.array([assessment.candidate.origin == "given" for assessment in assessments], bool)
        if not self.scorers or not assessments:
            return given.astype(float)
        features = np.array([assessment.features for assessment in assessments])
        kinds = np.array([assessment.verbatim for assessment in assessments], int)
        parts, scores = _parts(assessments), np.zeros(len(features))
        for part, scorer in enumerate(self.scorers):
            scores[parts == part] = scorer(features[parts == part])
        ratio = expit(scores) / np.take(outlook.held, kinds)
        concept = PURITY * np.tanh(ratio / PURITY)
        missing = concept * np.take(outlook.missing, kinds)
        return np.where(given, 1.0, missing / (missing + 1 - concept))

    def save(self, folder: Path) -> None:
        pq.write_table(self.rehearsal, folder / "rehearsal.parquet")
        for number, scorer in enumerate(self.scorers):
            scorer.save(folder / f"judge-{number}.json")

    @classmethod
    def load(cls, folder: Path) -> Judge:
        scorers = [Scorer.load(path) for path in sorted(folder.glob("judge-*.json"))]
        return cls(scorers, pq.ParquetFile(folder / "rehearsal.parquet").read())
