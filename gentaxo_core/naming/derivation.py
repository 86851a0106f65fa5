"""Names that abstract from a position's children: a core of theirs, alone or in a frame that the relatives have.

"Tongue, Hairy" under "Mouth Diseases" gives "Tongue Diseases".
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np

from gentaxo_core.completion.extraction import Phrases
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.hierarchy import Position
from gentaxo_core.names import natural_order, stems, variant_key
from gentaxo_core.naming.cores import Cut, Swaps, cores_of
from gentaxo_core.naming.wording import Family, Wording
from gentaxo_core.ragged import Floats

MOST_CHILDREN = 30
MOST_CORES, MOST_FRAMED, MOST_FRAMES = 150, 30, 8
LONGEST_FRAME = 3
POSITIONS_AT_ONCE = 500
PRIOR = [4.0, 1.0, 1.0]
"""Until the taxonomy teaches better, a name counts by the children that give it, its length, and having no frame."""


class Derived(NamedTuple):
    keys: list[str]
    names: list[str]
    features: Floats
    """(names, features)"""


class _Core(NamedTuple):
    key: str
    text: str
    words: list[str]
    cuts: list[Cut]
    """One for each child that gives it."""


class _Frame(NamedTuple):
    before: str
    after: str
    words: list[str]
    shares: list[float]
    """Of the parents, the children and the siblings that have it."""


class Derivations:
    def __init__(self, wording: Wording, lexicon: Lexicon, swaps: Swaps, phrases: Phrases | None) -> None:
        self._wording, self._lexicon, self._swaps, self._phrases = wording, lexicon, swaps, phrases
        shared = (tail for tail, count in wording.tails.items() if count > 1)
        self._known_words = {*wording.overall.having, *shared, *(phrases.single_words() if phrases else ())}

    def __call__(self, positions: Sequence[Position]) -> Iterator[Derived]:
        for batch in batched(positions, POSITIONS_AT_ONCE, strict=False):
            found = [self._derived(Family.of(self._wording.hierarchy, position)) for position in batch]
            keys, ends = [key for one in found for key in one.keys], np.cumsum([len(one.keys) for one in found])
            uses = self._phrases.uses(keys) if self._phrases else np.zeros((len(keys), 0), np.float32)
            for one, in_corpus in zip(found, np.split(uses, ends[:-1]), strict=True):
                yield one._replace(features=np.hstack([one.features, in_corpus]))

    def _derived(self, family: Family) -> Derived:
        family = family._replace(children=family.children[:: 1 + len(family.children) // MOST_CHILDREN])
        cores, frames = self._cores(family.children), self._frames(family)
        plain = [n for n, core in enumerate(cores) if not core.cuts[0].swapped and len(core.words) <= LONGEST_FRAME]
        found: dict[str, tuple[str, int, int, int]] = {}
        for place, frame in enumerate(frames):
            before, after = (variant_key(side) for side in frame[:2])
            for number in plain[:MOST_FRAMED] if frame.words else range(len(cores)):
                core = cores[number]
                if self._lexicon.is_new(key := before + core.key + after) and {*core.words}.isdisjoint(frame.words):
                    first, second = (frame.words, core.words) if before else (core.words, frame.words)
                    joint = self._wording.pairs[first[-1], second[0]] if frame.words else 0
                    found.setdefault(key, (f"{frame.before} {core.text} {frame.after}".strip(), number, place, joint))
        if not found:
            return Derived([], [], np.zeros((0, 0), np.float32))
        names, numbers, places, joints = map(list, zip(*found.values(), strict=True))
        of_cores = np.array(list(self._core_facts(cores, family)))[numbers]
        of_frames = np.array(list(map(self._frame_facts, frames)))[places]
        facts = np.column_stack([of_cores[:, :2], of_frames, of_cores[:, 2:], joints])
        return Derived(list(found), names, np.log1p(facts, dtype=np.float32))

    def _cores(self, children: Sequence[int]) -> list[_Core]:
        """Those that most children give."""
        cores: dict[str, _Core] = {}
        for child in children:
            found = cores_of(self._wording.hierarchy.names[child], self._swaps, self._known_words)
            for key, (text, cut) in {variant_key(pair[0]): pair for pair in reversed(list(found))}.items():
                (cores.get(key) or cores.setdefault(key, _Core(key, text, stems(text), []))).cuts.append(cut)
        return sorted(cores.values(), key=lambda core: (-len(core.cuts), core.cuts[0].swapped > 0))[:MOST_CORES]

    def _frames(self, family: Family) -> list[_Frame]:
        """The empty frame, and then the commonest of the relatives' last words and the parents' first words."""
        shares: dict[tuple[str, str], list[float]] = defaultdict(lambda: [0, 0, 0])
        for kind, relatives in enumerate(family):
            for node in relatives:
                words, is_parent = natural_order(self._wording.hierarchy.names[node]).split(), not kind
                sizes = range(1, min(LONGEST_FRAME + 1, len(words) + is_parent))
                sides = [("", " ".join(words[-size:])) for size in sizes]
                for side in sides + [(" ".join(words[:-1]), "")] * (is_parent and len(words) > 1):
                    shares[side][kind] += 1 / len(relatives)
        common = [side for side, share in shares.items() if share[0] or np.dot(share, [*map(len, family)]) > 1.5]
        common.sort(key=lambda side: -sum(shares[side]) - shares[side][2])
        framed = (_Frame(*side, stems("".join(side)), shares[side]) for side in common[:MOST_FRAMES])
        return [_Frame("", "", [], [0, 0, 0]), *framed]

    def _core_facts(self, cores: list[_Core], family: Family) -> Iterator[list[float]]:
        wording, tallies = self._wording, list(map(self._wording.tally, family))
        longest = {len(core.cuts): len(core.key) for core in sorted(cores, key=lambda core: len(core.key))}
        place = [*map(len, family), min(wording.hierarchy.depths[family.parents], default=0)]
        for key, _, words, cuts in cores:
            yield [
                *(len(cuts) / len(family.children), len(key) / longest[len(cuts)], len(cuts) / len(cores[0].cuts)),
                *(sum(column) / len(cuts) for column in zip(*cuts, strict=True)),
                *(len(cuts), len(words), len(key), len(words[-1]), key in self._lexicon.variants),
                *(count / tally.size for tally in tallies for count in tally.counts(words)),
                *(*wording.overall.counts(words), *wording.inner.counts(words), wording.tails[words[0]], *place),
            ]

    def _frame_facts(self, frame: _Frame) -> list[float]:
        heads = [tally.heads["".join(frame.words[-1:])] for tally in (self._wording.overall, self._wording.inner)]
        return [not frame.words, bool(frame.before), len(frame.words), *frame.shares, *heads]
