"""The pieces of a name that its parent's name may be built on, down to parts of words."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from itertools import combinations_with_replacement, takewhile
from operator import eq
from typing import NamedTuple

import numpy as np

from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.names import natural_order, singular, stems

_PIECE = re.compile(r"[^\W\d_]+(?:['’]s)?|\d+")
MOST_PIECES, LONGEST_CORE = 12, 6
SHORTEST_ROOT, LONGEST_ENDING = 4, 6
MOST_SWAPS = 4
Swaps = dict[str, list[tuple[str, float]]]
"""For a word's ending, those that a parent's name has in its place, each with the count of such parents."""


class Cut(NamedTuple):
    """How a core was taken from a name."""

    opens: float
    closes: float
    share: float
    """Of the name's letters."""
    is_lead: float = 0
    """Whether an inverted name starts with it."""
    spaced_before: float = 1
    spaced_after: float = 1
    has_gap: float = 0
    shortened: float = 0
    swapped: float = 0


def learn_swaps(hierarchy: Hierarchy) -> Swaps:
    """Such as "us" to "aceae", from "Methylococcus" under "Methylococcaceae"."""
    words, counts = [stems(name) for name in hierarchy.names], Counter[tuple[str, str]]()
    for parent in hierarchy.members:
        below = {word for child in hierarchy.children[parent] for word in words[child]}
        counts.update(
            {
                (word[root:], own[root:]): 1
                for own in set(words[parent]) - below
                for word in sorted(below)
                if word[:SHORTEST_ROOT] == own[:SHORTEST_ROOT]
                and max(len(word), len(own)) - (root := _shared_start(word, own)) <= LONGEST_ENDING
            }
        )
    swaps: Swaps = defaultdict(list)
    for (old, new), count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])):
        if count > 1 and len(swaps[old]) < MOST_SWAPS:
            swaps[old].append((new, count))
    return dict(swaps)


def _shared_start(first: str, second: str) -> int:
    return sum(takewhile(bool, map(eq, first, second, strict=False)))


def cores_of(name: str, swaps: Swaps, known_words: Container[str]) -> Iterator[tuple[str, Cut]]:
    """Runs of words; the name without an inner word; a word that ends another; and a word with another ending."""
    text, lead = natural_order(name), name.partition(", ")[0]
    spans = [piece.span() for piece in _PIECE.finditer(text)][-MOST_PIECES:]
    for first, last in combinations_with_replacement(range(len(spans)), 2):
        start, end, is_last = spans[first][0], spans[last][1], last == len(spans) - 1
        if last - first >= LONGEST_CORE or ", " in (run := text[start:end]):
            continue
        spaced = text[start - 1 : start] in ("", " "), text[end : end + 1] in ("", " ")
        cut = Cut(not first, is_last, len(run) / len(text), run == lead != name, *spaced)
        yield run, cut
        if first == last or is_last:
            yield from ((tail, cut._replace(shortened=1)) for tail in _tails(run, spans[first][1] - start, known_words))
        if first == last or (is_last and not first):
            word = singular(text[spans[last][0] : end].lower())
            for root in range(max(SHORTEST_ROOT, len(word) - LONGEST_ENDING), len(word) + 1):
                for ending, count in swaps.get(word[root:], ()):
                    yield text[start : spans[last][0] + root] + ending, cut._replace(swapped=np.log(count))
    words = text.split()
    for place in range(1, len(words) - 1) if len(words) <= LONGEST_CORE and ", " not in text else ():
        run = " ".join(words[:place] + words[place + 1 :])
        yield run, Cut(True, True, len(run) / len(text), has_gap=1)


def _tails(run: str, first_word_length: int, known_words: Container[str]) -> Iterator[str]:
    """As "Cyclohexanols" gives "hexanols"."""
    for start in range(2, first_word_length - SHORTEST_ROOT + 1):
        if singular(run[start:first_word_length].lower()) in known_words:
            yield run[start:]
