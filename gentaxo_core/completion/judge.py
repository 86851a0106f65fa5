"""How much an extracted or generated name looks like one that belongs in the taxonomy.

A rehearsal holds a fifth of the concepts out, finds candidates as at run time, and learns which were held out.
"""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from gentaxo_core.completion.outlook import Outlook, Rehearsal
from gentaxo_core.completion.records import Assessment
from gentaxo_core.folds import Fold
from gentaxo_core.names import name_key, variant_key
from gentaxo_core.ragged import Flags, Floats, Ints
from gentaxo_core.scorer import Scorer

PARTS = 4
ROUNDS = 300
FULL_RELEVANCE = 0.5
"""Below this, a name's odds shrink with its relevance. Above, it says no more than the judge knows already."""


def _parts(assessments: Sequence[Assessment]) -> Ints:
    """A name is scored by the model that never saw it, since the others learned that a missing concept is wrong."""
    return np.array([zlib.crc32(variant_key(a.candidate.name).encode()) % PARTS for a in assessments])


def _verbatim(assessments: Sequence[Assessment]) -> Flags:
    return np.array([assessment.verbatim for assessment in assessments], bool)


def _scores(scorers: Sequence[Scorer], assessments: Sequence[Assessment]) -> Floats:
    features = np.array([assessment.features for assessment in assessments])
    parts, scores = _parts(assessments), np.zeros(len(features))
    for part, scorer in enumerate(scorers):
        scores[parts == part] = scorer(features[parts == part])
    return scores


@dataclass(frozen=True)
class Judge:
    scorers: list[Scorer]
    """None at all, if the rehearsal found no held-out concept."""
    rehearsal: Rehearsal

    @classmethod
    def fit(cls, fold: Fold, assessments: Sequence[Assessment], verbatim: Flags, placed: bool, seed: int) -> Judge:
        """`verbatim` tells for each of the taxonomy's concepts whether the corpus has its name word for word.

        Where no placer has `placed` the candidates and given their parents a chance, the parent is judged too.
        """
        truths = {name_key(fold.whole.names[node]): at for node, at in zip(fold.held, fold.positions, strict=True)}
        found = ((truths.get(name_key(a.candidate.name)), a.position.parents[0]) for a in assessments)
        held = np.array([truth is not None and (placed or parent in truth.parents) for truth, parent in found], bool)
        features, parts = np.array([assessment.features for assessment in assessments]), _parts(assessments)
        scorers = [
            Scorer.fit((features[~out], held[~out]), (features[out], held[out]), ROUNDS, seed)
            for out in (parts == part for part in range(PARTS) if held.any())
        ]
        return cls(scorers, Rehearsal(_scores(scorers, assessments), held, _verbatim(assessments), verbatim[fold.held]))

    def __call__(self, assessments: Sequence[Assessment], outlook: Outlook) -> Floats:
        """The chance that each name belongs. A given one does."""
        given = np.array([assessment.candidate.origin == "given" for assessment in assessments], bool)
        if not self.scorers or not assessments:
            return given.astype(float)
        relevance = np.array([1 if a.relevance is None else a.relevance for a in assessments])
        scores = self.scores(assessments) + np.log(np.clip(relevance / FULL_RELEVANCE, 1e-4, 1))
        return np.where(given, 1.0, outlook(scores, _verbatim(assessments)))

    def scores(self, assessments: Sequence[Assessment]) -> Floats:
        """The log-odds that each name would be a held-out one."""
        return _scores(self.scorers, assessments) if assessments else np.zeros(0)

    def save(self, folder: Path) -> None:
        save_file(asdict(self.rehearsal), folder / "rehearsal.safetensors")
        for number, scorer in enumerate(self.scorers):
            scorer.save(folder / f"judge-{number}.json")

    @classmethod
    def load(cls, folder: Path) -> Judge:
        scorers = [Scorer.load(path) for path in sorted(folder.glob("judge-*.json"))]
        return cls(scorers, Rehearsal(**load_file(folder / "rehearsal.safetensors")))
