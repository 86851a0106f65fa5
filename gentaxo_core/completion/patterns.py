"""Names that continue a taxonomy's patterns, such as "Receptors, Glucagon" beside "Receptors, Insulin".

Each name is cut, in every way, into a frame with one slot and the filler of that slot. A frame is offered the fillers
of like frames, the relatives of its own fillers, and the neighbours of its serial numbers. The bare frame holds the
concepts themselves, so "Bordetella Infections" suggests "Bordetella".
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.names import singular, variant_key
from gentaxo_core.ragged import Floats, Ints
from gentaxo_core.sparse import links, scaled_columns, scaled_rows, strongest

_PIECE = re.compile(r"[^\W\d_]+|\d+")
_SERIAL = re.compile(r"\d{1,3}|[a-z]")
SLOT = "\0"
BARE = 0
"""The number of the frame that is nothing but its slot."""
MOST_PIECES = 10
FEW, MANY = 40, 200
"""The most links that are followed from anything, so that the work grows in step with the names."""
PAIRS_PER_CONCEPT = 6
SMOOTHING = 3
STEPS = (-1, 1, -2, 2)


def _cuts(name: str) -> Iterator[tuple[str, str]]:
    """(frame, filler) for each run of words, and for each number inside a word."""
    yield SLOT, name
    spans = [piece.span() for piece in _PIECE.finditer(name)]
    for first, (start, _) in enumerate(spans if len(spans) <= MOST_PIECES else ()):
        for _, end in spans[first : first + len(spans) - 1]:
            filler, inside = name[start:end], name[start - 1 : start].isalnum() or name[end : end + 1].isalnum()
            if filler.count("(") == filler.count(")") and (filler.isdigit() or not inside):
                yield name[:start] + SLOT + name[end:], filler


class Patterns:
    def __init__(self, hierarchy: Hierarchy) -> None:
        frames: dict[str, int] = {SLOT: BARE}
        self._numbers: dict[str, int] = {}
        spellings: dict[int, str] = {}
        cuts = []
        for node in hierarchy.members:
            for frame, filler in _cuts(hierarchy.names[node]):
                spellings.setdefault(number := self._numbers.setdefault(filler.lower(), len(self._numbers)), filler)
                cuts.append((frames.setdefault(frame, len(frames)), number, node))
        self._hierarchy, self._frames, self._fillers = hierarchy, list(frames), list(spellings.values())
        self._cuts = np.array(cuts)
        self._filled = links(self._cuts[:, 0], self._cuts[:, 1], (len(frames), len(spellings)))
        self._sizes, self._spreads = self._filled.sum(1), self._filled.sum(0)
        self._framed = scaled_rows(self._filled, np.arange(len(frames)) != BARE)
        concepts = {variant_key(hierarchy.names[node]): node for node in hierarchy.members}
        self._concepts = np.array([concepts.get(variant_key(filler), -1) for filler in self._fillers])
        self._up = links(hierarchy.up.owners, hierarchy.up.values, (len(hierarchy),) * 2)
        self._concept_shares = self._framed @ (self._concepts >= 0) / (self._sizes + SMOOTHING)

    def suggestions(self) -> tuple[Ints, Ints, Floats]:
        """The frame, the filler and the features (pairs, features) of the best supported pairs that are no name yet."""
        like, (sibling, parent, child), serial = self._by_like_frames(), self._by_relatives(), self._by_serials()
        weights = self._framed.T @ self._concept_shares * (self._concepts < 0)
        pieces = np.flatnonzero(weights)
        bare = sparse.csr_array((weights[pieces], (np.full_like(pieces, BARE), pieces)), self._filled.shape)
        support = like + sibling + bare + (parent + child + serial[0] + serial[1]) / 10
        new = (support - support * self._filled).tocoo()
        kept = np.argsort(-new.data, kind="stable")[: PAIRS_PER_CONCEPT * max(len(self._hierarchy), 1000)]
        frames, fillers = new.row[kept], new.col[kept]
        if not len(kept):
            return frames, fillers, np.zeros((0, 0), np.float32)
        columns = [np.sqrt(table[frames, fillers]) for table in (like, sibling, parent, child, bare, *serial)]
        return frames, fillers, np.array([*columns, *self._facts(frames, fillers)], np.float32).T

    def name(self, frame: int, filler: int) -> str:
        return self._frames[frame].replace(SLOT, self._fillers[filler])

    def spelt(self, frame: int, filler: int, cased: Callable[[str], str]) -> str:
        """The name with its filler's letter case put right. The frame has the taxonomy's already."""
        (before, _, after), whole = self._frames[frame].partition(SLOT), cased(self.name(frame, filler))
        return before + whole[len(before) : len(whole) - len(after)] + after

    def model(self, frame: int, filler: int) -> int:
        """A concept whose name has that frame, or for the bare frame, that filler."""
        return self._models[1][filler] if frame == BARE else self._models[0][frame]

    @cached_property
    def _models(self) -> list[dict[int, int]]:
        *sides, nodes = self._cuts[self._cuts[:, 0] != BARE].T.tolist()
        return [dict(zip(side, nodes, strict=True)) for side in sides]

    def _by_like_frames(self) -> sparse.csr_array:
        shared = scaled_rows(self._framed, self._sizes > 1)
        largest = strongest(scaled_columns(shared.T, self._sizes), MANY).sign()
        overlaps = shared @ scaled_rows(largest, self._spreads**-0.5)
        overlaps -= sparse.diags_array(overlaps.diagonal())
        likeness = strongest(scaled_columns(overlaps, 1 / (self._sizes + SMOOTHING)), FEW)
        return strongest(likeness @ strongest(scaled_columns(shared, self._spreads), 2 * MANY).sign(), MANY)

    def _by_relatives(self) -> list[sparse.csr_array]:
        """For the siblings, the parents and the children of the fillers that are concepts."""
        size, families = len(self._hierarchy), self._up.sum(0)
        named, bare = np.flatnonzero(self._concepts >= 0), self._cuts[self._cuts[:, 0] == BARE]
        held = (self._framed @ links(named, self._concepts[named], (len(self._fillers), size))).sign()
        above, down, damping = held @ self._up, self._up.T, (families + 1) ** -0.5
        relatives = [
            strongest(scaled_columns(above, 1 / (families + SMOOTHING)) @ strongest(down, MANY), MANY),
            scaled_columns(above, damping),
            held @ strongest(scaled_rows(down, damping), FEW),
        ]
        as_fillers = links(bare[:, 2], bare[:, 1], (size, len(self._fillers)))
        return [table @ as_fillers for table in relatives]

    def _by_serials(self) -> list[sparse.csr_array]:
        """For each of STEPS: whether the frame has the number or letter that lies so far away."""
        serials = {text: number for text, number in self._numbers.items() if _SERIAL.fullmatch(text)}
        tables = []
        for step in STEPS:
            moved = {
                n: str(int(text) + step) if text.isdigit() else chr(ord(text) + step) for text, n in serials.items()
            }
            pairs = np.array([(n, serials[text]) for n, text in moved.items() if text in serials], int).reshape(-1, 2)
            tables.append(self._framed @ links(pairs[:, 0], pairs[:, 1], (len(self._fillers),) * 2))
        return tables

    def _facts(self, frames: Ints, fillers: Ints) -> Iterator[np.ndarray]:
        shapes = np.array([(f[-1] == SLOT, f[0] == SLOT, "," in f, f.count(" ")) for f in self._frames], np.float32)
        kinds = np.array(
            [(bool(_SERIAL.fullmatch(f)), singular(f) != f, "," in f, f.count(" "), len(f)) for f in self._numbers],
            np.float32,
        )
        homes = links(self._cuts[:, 0], self._cuts[:, 2], (len(self._frames), len(self._hierarchy))) @ self._up
        shares, concepts = self._concept_shares, self._concepts[fillers]
        yield from (frames == BARE, np.log(self._sizes[frames]), np.log(self._spreads[fillers]), shares[frames])
        yield from (*shapes[frames].T, *kinds[fillers].T)
        yield from (self._framed @ kinds[:, :2] / self._sizes[:, None])[frames].T
        yield from (self._framed.T @ shapes[:, :3] / self._spreads[:, None])[fillers].T
        yield (homes.max(1).toarray() / (self._sizes + 1))[frames]
        yield scaled_rows(self._framed, shares).max(0).toarray()[fillers]
        yield np.log1p(self._framed.T @ shares)[fillers]
        for fact in (1, np.log1p(self._hierarchy.down.lengths[concepts]), self._hierarchy.depths[concepts]):
            yield fact * (concepts >= 0)
